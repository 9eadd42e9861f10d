import { type DataType, DECIMAL, INTEGER, TEXT } from '../../data/data-type.js';
import { Decimal } from '../../data/decimal.js';
import { messageOf, TestError } from '../../data/errors.js';
import { instantToLocal } from '../../data/time-zone.js';
import { Interval, isInfinite, Moment } from '../../data/value.js';
import { argument, coerceUntyped, describeOperand } from '../binding/coerce.js';
import { constant, INSTANT, INTERVAL, isDateLike, TIMESTAMP } from '../binding/types.js';
import { type Typed, UnknownSql } from '../tree.js';
import { DATE_PARTS, type DatePart, STEPS } from '../values/date-parts.js';
import { convertMoment, finiteMicros, localMicros, momentAtLocal } from '../values/moments.js';
import { type Call, type FunctionDefinition, signature, strict } from './definition.js';

function quotedConstant(node: Typed, name: string, example: string): string {
  if (node.kind === 'constant' && typeof node.value === 'string') return node.value;
  throw new UnknownSql(`${name}() needs a quoted constant such as '${example}', but got ${describeOperand(node)}.`);
}

/** Type-checks a function of a date part and a value. `offers` says which parts a type has. */
function overPart(
  offers: (part: DatePart, type: DataType) => unknown,
  result: (type: DataType) => DataType,
): FunctionDefinition['resolve'] {
  return ([written, given], clock, name) => {
    const value = coerceUntyped(given!, TIMESTAMP, clock);
    const known = [...DATE_PARTS].filter(([, part]) => offers(part, value.type)).map(([each]) => each);
    if (known.length === 0)
      throw new TestError(`${name}() needs a date or timestamp, but got ${describeOperand(value)}.`);
    const asked = quotedConstant(written!, name, 'month');
    const part = asked.toLowerCase().replace(/s$/, '');
    if (!known.includes(part))
      throw new UnknownSql(`${name}() has no part '${asked}' here. Use one of ${known.join(', ')}.`);
    return { args: [constant(part, TEXT), value], type: result(value.type) };
  };
}

function canExtract(part: DatePart, type: DataType): unknown {
  if (type.kind === 'interval') return part.ofInterval;
  return type.kind === 'time' ? part.onClock : isDateLike(type);
}

/** A call of `dateadd`, as the sum of its moment and an interval. */
export function dateaddAsSum({ args: [part, count, moment], type }: Call): Typed {
  const step = constant(STEPS.get((part as Typed & { kind: 'constant' }).value as string)!, INTERVAL);
  const amount: Typed = { kind: 'call', name: '*', args: [step, count!], type: INTERVAL };
  const sum: Typed = {
    kind: 'call',
    name: '+',
    args: [moment!, amount],
    type: type.kind === 'date' ? TIMESTAMP : type,
  };
  return type.kind === 'date' ? { kind: 'cast', arg: sum, type, implicit: true } : sum;
}

export const DATES = {
  /** Unlike a sum with an interval, it keeps a date a date, and its months are exact in every database. */
  dateadd: {
    arity: [3, 3],
    resolve([part, count, given], clock, name) {
      const step = part!.kind === 'constant' ? STEPS.get(part!.value as string) : undefined;
      if (!step) throw new UnknownSql(`${name}() takes one of ${[...STEPS.keys()].join(', ')} first.`);
      const moment = coerceUntyped(given!, TIMESTAMP, clock);
      if (!isDateLike(moment.type))
        throw new TestError(`${name}() needs a date or timestamp, but got ${describeOperand(moment)}.`);
      const type = moment.type.kind === 'date' && step.micros !== 0n ? TIMESTAMP : moment.type;
      return { args: [part!, argument(count!, INTEGER, `${name}()`, clock), moment], type };
    },
    compile: (call, context) => context.compile(dateaddAsSum(call)),
  },
  extract: {
    arity: [2, 2],
    resolve: overPart(canExtract, () => DECIMAL),
    compile: strict(([name, value]: [string, Moment | Interval], { clock }) => {
      const part = DATE_PARTS.get(name)!;
      const figure =
        value instanceof Interval
          ? part.ofInterval!(value)
          : part.extract(name === 'epoch' ? finiteMicros(value) : localMicros(value, clock.timezone));
      return typeof figure === 'number' ? new Decimal(BigInt(figure), 0) : figure;
    }),
  },
  date_trunc: {
    arity: [2, 2],
    resolve: overPart(
      (part, type) => isDateLike(type) && part.truncate,
      (type) => (type.kind === 'instant' ? INSTANT : TIMESTAMP),
    ),
    compile: strict(([name, value]: [string, Moment], { clock }) => {
      const part = DATE_PARTS.get(name)!;
      const kind = value.kind === 'instant' ? 'instant' : 'timestamp';
      if (isInfinite(value)) return new Moment(kind, value.micros);
      const local = localMicros(value, clock.timezone);
      // Within a day the offset is kept, so that a repeated hour stays two hours.
      if (part.onClock) return new Moment(kind, value.micros - (local - part.truncate!(local)));
      return momentAtLocal(kind, part.truncate!(local), clock.timezone);
    }),
  },
  /** AT TIME ZONE turns a local timestamp into an instant, and the other way round. */
  timezone: {
    arity: [2, 2],
    resolve([written, given], clock, name) {
      const zone = quotedConstant(written!, name, 'UTC');
      const value = coerceUntyped(given!, TIMESTAMP, clock);
      if (!isDateLike(value.type))
        throw new TestError(`AT TIME ZONE needs a timestamp, but got ${describeOperand(value)}.`);
      // PostgreSQL reads '+02' as two hours west, and most other engines as east.
      if (/^(?:utc|gmt)?[+-]/i.test(zone))
        throw new TestError(`The sign in '${zone}' is ambiguous. Name a zone, such as 'Europe/Prague'.`);
      try {
        instantToLocal(0n, zone);
      } catch (error) {
        throw new TestError(messageOf(error));
      }
      return { args: [constant(zone, TEXT), value], type: value.type.kind === 'timestamp' ? INSTANT : TIMESTAMP };
    },
    compile: strict(([zone, value]: [string, Moment], { clock }) =>
      value.kind === 'timestamp'
        ? convertMoment(value, 'instant', zone)
        : convertMoment(convertMoment(value, 'instant', clock.timezone), 'timestamp', zone),
    ),
  },
} satisfies Record<string, FunctionDefinition>;

/** The run's start, so that every row and thread sees the same time. */
function startOfRun(kind: Moment['kind']): FunctionDefinition {
  return {
    ...signature([], { kind }),
    compile: strict((_, { clock }) =>
      convertMoment(new Moment('instant', BigInt(clock.now) * 1000n), kind, clock.timezone),
    ),
  };
}

export const CLOCK = {
  current_date: startOfRun('date'),
  current_timestamp: startOfRun('instant'),
  now: startOfRun('instant'),
  localtimestamp: startOfRun('timestamp'),
} satisfies Record<string, FunctionDefinition>;
