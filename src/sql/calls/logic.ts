import { DECIMAL } from '../../data/data-type.js';
import { type CallRenderer, cast, type Fault, type Operand, type SqlTarget, sqlOf } from '../operand.js';
import { comparable, convert } from '../render-cast.js';
import { isFiniteFloat, renderAsText } from '../render-value.js';

const STARTS_WITH_DATE = '^[0-9]{4}-[0-9]{2}-[0-9]{2}($|[ T])';

/** NaN and the infinities fail every range test, though the databases would sort them. */
function notFinite(args: readonly Operand[], target: SqlTarget): Fault[] {
  const present = args.filter(({ constant }) => constant === undefined);
  const compared = present.map(({ sql }) => ` AND ${sql} IS NOT NULL`).join('');
  return present.flatMap((number) => {
    const fault = (when: string): Fault[] => [
      { when: `(${when}${compared})`, reason: `(${renderAsText(number, target)} || ' is not a finite number')` },
    ];
    if (number.type.kind === 'float') return fault(`NOT ${isFiniteFloat(number.sql, target)}`);
    if (number.type.kind !== 'decimal' || !target.dialect.can.decimalNaN) return [];
    return fault(
      `${number.sql} IN (${['NaN', 'Infinity', '-Infinity'].map((name) => cast(`'${name}'`, DECIMAL, target))})`,
    );
  });
}

/** Whether the database would tell the operand from another NaN. */
function mayBeOddNaN({ type, constant }: Operand, { dialect }: SqlTarget): boolean {
  return dialect.can.ieeeNaN === true && type.kind === 'float' && (constant === undefined || Number.isNaN(constant));
}

export function unlessNaN(float: string, { dialect }: SqlTarget): string {
  return `(CASE WHEN NOT ${dialect.isNaN(float)} THEN ${float} END)`;
}

/** For floats that may both be NaN. */
function sameFloat([left, right]: readonly Operand[], { dialect }: SqlTarget): string {
  return `(${left!.sql} = ${right!.sql} OR (${dialect.isNaN(left!.sql)} AND ${dialect.isNaN(right!.sql)}))`;
}

function equality(operator: '=' | '<>'): (args: readonly Operand[], target: SqlTarget) => string {
  return (args, target) => {
    if (!args.every((arg) => mayBeOddNaN(arg, target))) return `(${comparable(args, target).join(` ${operator} `)})`;
    return operator === '=' ? sameFloat(args, target) : `(NOT ${sameFloat(args, target)})`;
  };
}

function ordering(operator: string): CallRenderer {
  return (args, target) => {
    const [left, right] = comparable(args, target) as [string, string];
    const { kind } = args[0]!.type;
    const asText = `(${target.dialect.inCodePointOrder(left)} ${operator} ${right})`;
    if (kind === 'text') return asText;
    if (kind !== 'untyped' || target.withoutCatalog) {
      return { sql: `(${left} ${operator} ${right})`, faults: notFinite(args, target) };
    }
    const [a, b] = [left, right].map((text) => target.dialect.tryCast(text, { kind: 'decimal' }));
    const mixed = `((${a} IS NULL) <> (${b} IS NULL) AND ${asText} IS NOT NULL)`;
    const [isDate, isOtherDate] = [left, right].map((text) => target.dialect.matches(text, STARTS_WITH_DATE, ''));
    const faults = [
      { when: mixed, reason: "'only one side is a number'" },
      { when: `(${isDate} <> ${isOtherDate})`, reason: "'only one side is a date'" },
    ];
    return { sql: `COALESCE(${a} ${operator} ${b}, ${asText})`, faults };
  };
}

function extreme(name: 'GREATEST' | 'LEAST'): CallRenderer {
  return (args, target, type) => {
    const { dialect } = target;
    const values = args.map((arg) => convert(arg, type, target));
    if (values.length === 1) return values[0]!;
    if (name === 'LEAST' && type.kind === 'float' && dialect.can.ieeeNaN)
      return `COALESCE(${dialect.extreme(
        name,
        values.map((value) => unlessNaN(value, target)),
      )}, ${values.join(', ')})`;
    return dialect.extreme(name, type.kind === 'text' ? values.map(dialect.inCodePointOrder) : values);
  };
}

export const LOGIC_CALLS = {
  and: (args) => `(${sqlOf(args).join(' AND ')})`,
  or: (args) => `(${sqlOf(args).join(' OR ')})`,
  not: (args) => `(NOT ${sqlOf(args)[0]})`,
  is_null: (args) => `(${sqlOf(args)[0]} IS NULL)`,
  '=': equality('='),
  '<>': equality('<>'),
  '<': ordering('<'),
  '<=': ordering('<='),
  '>': ordering('>'),
  '>=': ordering('>='),
  in(args, target) {
    if (mayBeOddNaN(args[0]!, target) && args.slice(1).some((arg) => mayBeOddNaN(arg, target)))
      return `(${args
        .slice(1)
        .map((arg) => equality('=')([args[0]!, arg], target))
        .join(' OR ')})`;
    const [value, ...listed] = comparable(args, target);
    return `(${value} IN (${listed.join(', ')}))`;
  },
  is_distinct: (args, target) => target.dialect.isDistinct(...(comparable(args, target) as [string, string])),
  coalesce: (args, target, type) => `COALESCE(${args.map((arg) => convert(arg, type, target)).join(', ')}, NULL)`,
  nullif(args, target) {
    const [left, right] = args as [Operand, Operand];
    // Some databases would give the wider of two types.
    if (left.type.kind === right.type.kind && !mayBeOddNaN(left, target)) return `NULLIF(${left.sql}, ${right.sql})`;
    return `(CASE WHEN ${equality('=')(args, target)} THEN NULL ELSE ${left.sql} END)`;
  },
  greatest: extreme('GREATEST'),
  least: extreme('LEAST'),
} satisfies Record<string, CallRenderer>;
