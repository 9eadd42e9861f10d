import { type Code, js, type Program } from '../../data/code.js';
import { looseName } from '../../data/column-names.js';
import type { DataType } from '../../data/data-type.js';
import { readValue } from '../../data/read-value.js';
import { offsetsOf } from '../../data/time-zone.js';
import { type ParseOptions, Unreadable, type Value } from '../../data/value.js';
import { showsDateOrder } from '../../engine/checks/date-orders.js';
import { EVERY_DOUBT, MAY_STOP } from '../../engine/checks/prechecked.js';
import { rangeOf } from '../../engine/records/number-reading.js';
import type { TableLayout } from '../../engine/records/table-layout.js';
import type { ColumnLayout } from '../../engine/records/typed-column.js';
import { isDateLike } from '../../expression/binding/types.js';
import { tenToThe } from '../../formats/columnar/doubles.js';
import { ABSENT, type Fields, findField, hasFields } from '../../formats/objects/find-field.js';
import { isLiteral, valueText } from '../../formats/objects/value-text.js';
import {
  dateOf,
  momentOf,
  numberOf,
  PLAIN_DATE,
  PLAIN_TIMESTAMP,
  type Plain,
  roundDecimal,
  timeOf,
  toPlain,
} from './plain-values.js';
import { matchesFromStart } from './text-code.js';

const UUID = /^[\da-f]{8}-[\da-f]{4}-[\da-f]{4}-[\da-f]{4}-[\da-f]{12}$/;
const MOST_PLAIN_PLACES = 9;

/** One field of the record, as two variables of the generated function. */
export interface Field {
  readonly layout: ColumnLayout;
  /** The caller's value. It is undefined only if the record lacks the field. */
  readonly raw: Code;
  /** The plain value of a declared field. */
  readonly plain: Code;
  /** Whether a condition needs more of it than whether it is NULL. */
  isUsed: boolean;
}

/** Generates the statements that read a record's fields. They give up on it unless each is of its declared type. */
export class FieldCode {
  readonly fields = new Map<string, Field>();
  readonly keys = new KnownKeys();

  constructor(
    private readonly program: Program,
    readonly layout: TableLayout,
  ) {}

  field(name: string): Field {
    const { fields, program, layout } = this;
    if (!fields.has(name)) {
      fields.set(name, { layout: layout.column(name), raw: program.name(), plain: program.name(), isUsed: false });
      this.keys.names.push(name);
    }
    return fields.get(name)!;
  }

  /** @param dated The fields in which the engine looks for day-first and month-first dates. */
  statements(dated: ReadonlySet<string>): Code[] {
    const fields = [...this.fields.values()];
    const isWatched = ({ layout }: Field): boolean =>
      dated.has(layout.name) && layout.parseOptions.dateFormat === undefined;
    // The quick tests come first, so that the processor fetches all the values from memory at once.
    const inOrder = fields.toSorted((a, b) => +isDateLike(a.layout.type) - +isDateLike(b.layout.type));
    return [
      js`let keys;`,
      ...fields.map((field) => this.find(field)),
      ...inOrder.map((field) => this.read(field, isWatched(field))),
    ];
  }

  /**
   * A caller's value as a plain one of the type, or NaN unless it has a standard form. Undefined for a type that has no
   * such shortcut.
   */
  shortcut(raw: Code, type: DataType, parseOptions: ParseOptions): Code | undefined {
    const { program } = this;
    const offsets = program.use(offsetsOf(parseOptions.timezone));
    const hasSeparators = parseOptions.decimal !== undefined || parseOptions.thousands !== undefined;
    const number = js`${program.use(numberOf)}(${hasSeparators ? js`typeof ${raw} === 'string' ? NaN : ${raw}` : raw})`;
    const hasFormat = parseOptions.dateFormat !== undefined;
    switch (type.kind) {
      case 'float':
        return number;
      case 'integer':
      case 'decimal': {
        const fit = numberFitter(type);
        return type.kind === 'decimal' && fit === undefined
          ? type.scale === undefined && type.precision === undefined
            ? number
            : undefined
          : js`${program.use(fit)}(${number})`;
      }
      case 'boolean':
        return js`(typeof ${raw} === 'boolean' ? ${raw} : NaN)`;
      case 'time':
        return js`${program.use(timeOf)}(${raw})`;
      case 'date':
        return hasFormat ? undefined : js`${program.use(dateOf)}(${raw}, ${offsets})`;
      case 'timestamp':
      case 'instant':
        return hasFormat ? undefined : js`${program.use(momentOf)}(${raw}, ${offsets}, ${type.kind === 'instant'})`;
      default:
        return undefined;
    }
  }

  /** As `findField`, which is asked only where the name as written finds nothing and another spelling may. */
  private find({ layout: { name }, raw }: Field): Code {
    const { program } = this;
    const steps = name.split('.');
    const isInherited = [name, ...steps].some((step) => step in Object.prototype);
    const isSimple = steps.length === 1 && !isInherited;
    const search = js`${program.use(searchField)}(record, ${name})`;
    return js`let ${raw} = ${isInherited ? js`undefined` : this.follow(js`record`, steps, raw)};
      if (${raw} === undefined) {
        keys ??= ${program.use(this.keys)}.kindOf(record);
        if (keys === 'new') return ${MAY_STOP};
        ${raw} = ${isSimple ? js`keys === 'exact' && !(${name} in record) ? undefined : ${search}` : search};
      }`;
  }

  private follow(parent: Code, [first, ...rest]: readonly string[], raw: Code): Code {
    if (rest.length === 0) return js`${parent}[${first!}]`;
    const inner = this.follow(raw, rest, raw);
    // A variable can't be read in its own declaration, so each step takes its value as a parameter.
    return js`(${[first, ...rest].join('.')} in ${parent} ? undefined
      : ((${raw}) => ${this.program.use(hasFields)}(${raw}) ? ${inner} : undefined)(${parent}[${first!}]))`;
  }

  private read(field: Field, isWatched: boolean): Code {
    const { layout, raw, plain } = field;
    const { program } = this;
    const { type, parseOptions } = layout;
    const watch = js`if (${program.use(mayShowDateOrder)}(${raw})) return ${EVERY_DOUBT};`;
    if (type.kind === 'untyped')
      return js`if (typeof ${raw} === 'function') return ${EVERY_DOUBT}; ${isWatched ? watch : []}`;
    const shortcut = this.shortcut(raw, type, parseOptions) ?? js`NaN`;
    return js`let ${plain} = ${raw};
      ${isWatched && type.kind === 'text' ? watch : []}
      if (!(${this.fitsAsItIs(field)})) {
        if (${raw} === null || ${raw} === undefined) ${plain} = null;
        else if ((${plain} = ${shortcut}) !== ${plain}) {
          ${isWatched ? watch : []}
          if ((${plain} = ${program.use(readPlain)}(${raw}, ${program.use(layout)})) === undefined) return ${EVERY_DOUBT};
        }
      }`;
  }

  /**
   * Whether the value is of its type and, if it is used, plain already. This usual case is spelt out, since V8 stops
   * inlining calls in a long function.
   */
  private fitsAsItIs({ layout: { type, parseOptions }, raw, isUsed }: Field): Code {
    if (type.kind === 'float') return js`typeof ${raw} === 'number' && ${raw} - ${raw} === 0`;
    if (isDateLike(type) && !isUsed && parseOptions.dateFormat === undefined)
      return js`typeof ${raw} === 'string' && ${matchesFromStart(raw, type.kind === 'date' ? PLAIN_DATE : PLAIN_TIMESTAMP, this.program)}`;
    if (type.kind === 'text') {
      if (type.uuid) return js`typeof ${raw} === 'string' && ${matchesFromStart(raw, UUID, this.program)}`;
      return js`typeof ${raw} === 'string' ${type.maxLength === undefined ? [] : js`&& ${raw}.length <= ${type.maxLength}`}`;
    }
    if (type.kind !== 'integer' && type.kind !== 'decimal') return js`false`;
    const bounds = boundsOf(type);
    if (bounds === undefined) return js`false`;
    const fits = js`typeof ${raw} === 'number' && ${raw} > ${bounds.floor} && ${raw} < ${bounds.ceiling}`;
    if (type.kind === 'integer') {
      const holdsEveryInt32 = bounds.floor <= -(2 ** 31) && bounds.ceiling >= 2 ** 31;
      const isSmall = holdsEveryInt32 && js`typeof ${raw} === 'number' && (${raw} | 0) === ${raw}`;
      return js`${isSmall} || ${fits} && Math.floor(${raw}) === ${raw}`;
    }
    return isUsed ? js`${fits} && Math.floor(${raw} * ${bounds.factor} + 0.5) / ${bounds.factor} === ${raw}` : fits;
  }
}

/** A number strictly between the two fits the type, even once it is rounded to a multiple of `1 / factor`. */
function boundsOf(type: DataType): { floor: number; ceiling: number; factor: number } | undefined {
  const [floor, ceiling] = rangeOf(type, 0);
  if (type.kind !== 'decimal')
    return { floor: Math.max(floor, -(2 ** 53)), ceiling: Math.min(ceiling, 2 ** 53), factor: 1 };
  if (type.scale === undefined || type.scale < 0) return undefined;
  const factor = tenToThe(Math.min(type.scale, MOST_PLAIN_PLACES));
  const most = Math.min(ceiling - 1 / factor, 1e14 / factor);
  return { floor: -most, ceiling: most, factor };
}

/** Gives a number as its type holds it, or NaN. */
function numberFitter(type: DataType): ((number: number) => number) | undefined {
  const bounds = boundsOf(type);
  if (bounds === undefined) return undefined;
  const { floor, ceiling, factor } = bounds;
  const rounds = type.kind === 'decimal' && type.scale! <= MOST_PLAIN_PLACES;
  return (number) => {
    if (!(number > floor && number < ceiling)) return Number.NaN;
    if (Math.round(number * factor) / factor === number) return number;
    return rounds ? roundDecimal(number, factor) : Number.NaN;
  };
}

/** A caller's value as the engine reads it. */
export function readExactly(raw: unknown, { type, parseOptions }: ColumnLayout): Value | Unreadable {
  const { timezone } = parseOptions;
  const text = valueText(raw, timezone);
  if (text === null || type.kind === 'untyped') return text;
  return readValue(text, type, isLiteral(raw) ? { timezone } : parseOptions);
}

/** Undefined if it is not of its declared type. */
function readPlain(raw: unknown, layout: ColumnLayout): Plain | undefined {
  if (typeof raw === 'function') return undefined;
  const value = readExactly(raw, layout);
  return value instanceof Unreadable ? undefined : toPlain(value);
}

function mayShowDateOrder(raw: unknown): boolean {
  if (typeof raw === 'number' || raw instanceof Date) return false;
  return showsDateOrder(valueText(raw, 'UTC') ?? '');
}

function searchField(record: Fields, name: string): unknown {
  const value = findField(record, name);
  return value === ABSENT ? undefined : (value ?? null);
}

const MOST_KNOWN_KEYS = 4096;
const LONGEST_KNOWN_KEY = 256;

/**
 * The keys of the records that lack a field. The first record with each goes to the engine, which lists them to suggest a
 * name for a field that no record has.
 */
class KnownKeys {
  /** Of the fields that are read. */
  readonly names: string[] = [];
  /** Whether the key is another spelling of one of the names. */
  private readonly isLoose = new Map<string, boolean>();
  /** Records mostly repeat their keys in order, so only a key out of its usual place is looked up. */
  private usual: string[] = [];

  kindOf(record: Fields): 'exact' | 'loose' | 'new' {
    const { usual } = this;
    let kind: 'exact' | 'loose' = 'exact';
    let place = 0;
    for (const key in record) {
      if (place === usual.length || key !== usual[place]) {
        const isLoose = this.isLoose.get(key);
        if (isLoose === undefined) return this.learn(record);
        if (isLoose) {
          kind = 'loose';
          continue;
        }
        usual[place] = key;
      }
      place++;
    }
    return kind;
  }

  forget(): void {
    this.isLoose.clear();
    this.usual = [];
  }

  private learn(record: Fields): 'new' {
    if (this.isLoose.size >= MOST_KNOWN_KEYS) this.forget();
    for (const key in record) {
      if (this.isLoose.has(key) || key.length > LONGEST_KNOWN_KEY) continue;
      const loose = looseName(key);
      this.isLoose.set(
        key,
        this.names.some((name) => name !== key && looseName(name) === loose),
      );
    }
    return 'new';
  }
}
