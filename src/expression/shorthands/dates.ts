import { call, numberLiteral, stringLiteral } from '../syntax/nodes.js';
import { expr } from '../syntax/template.js';
import type { Expr } from '../tree.js';
import { STEPS } from '../values/date-parts.js';
import { asTimestamp, fieldOf, quotedText, type Shorthand } from './shorthand.js';

/** Snowflake's and Redshift's short names for the parts. */
const ABBREVIATIONS: Readonly<Record<string, string>> = {
  year: 'y yy yyyy yr yrs',
  quarter: 'q qtr qtrs',
  month: 'mm mon mons',
  week: 'w wk',
  day: 'd dd',
  hour: 'h hh hr hrs',
  minute: 'm mi min mins',
  second: 's sec secs',
  millisecond: 'ms msec',
  microsecond: 'us usec',
};

/** The part that a word or a quoted text names. */
function partOf(node: Expr | undefined): string | undefined {
  const word = (node?.kind === 'column' ? node.name : quotedText(node))?.toLowerCase() ?? '';
  return [...STEPS.keys()].find((part) => [part, `${part}s`, ...ABBREVIATIONS[part]!.split(' ')].includes(word));
}

const whole = (number: Expr): Expr => expr`cast(${number} as bigint)`;
const asDate = (moment: Expr): Expr => expr`cast(${moment} as date)`;
const asInstant = (moment: Expr): Expr => expr`cast(${moment} as timestamptz)`;
const change = (part: string, start: Expr, end: Expr): Expr => expr`${fieldOf(part, end)} - ${fieldOf(part, start)}`;
const monthsBetween = (start: Expr, end: Expr): Expr =>
  expr`${change('year', start, end)} * 12 + ${change('month', start, end)}`;

function dateadd(part: string, count: Expr, moment: Expr): Expr {
  return call('dateadd', [stringLiteral(part), count, moment]);
}

/** The part and the count of `interval 2 day` or `interval n day`. */
function stepsIn(amount: Expr): { part: string; count: Expr } | undefined {
  if (amount.kind === 'call' && amount.name === '*') {
    const unit = stepsIn(amount.args[0]!);
    return unit && { part: unit.part, count: expr`${unit.count} * ${amount.args[1]!}` };
  }
  const text = amount.kind === 'cast' && amount.to.kind === 'interval' ? quotedText(amount.arg) : undefined;
  const [, sign, digits, word] = /^\s*(-?)(\d+)\s*([a-z]{3,})\s*$/i.exec(text ?? '') ?? [];
  const part = word && partOf(stringLiteral(word));
  if (!part) return undefined;
  return { part, count: sign ? expr`-${numberLiteral(digits!)}` : numberLiteral(digits!) };
}

/** `(part, count, moment)`, `(moment, interval)`, or `(date, days)`. */
function shifting(operator: '+' | '-'): Shorthand {
  return (args) => {
    const [first, second, third] = args as [Expr, Expr, Expr];
    const part = partOf(first);
    if (args.length === 3) return part && operator === '+' ? dateadd(part, second, third) : undefined;
    if (args.length !== 2) return undefined;
    const signed = (count: Expr): Expr => (operator === '+' ? count : expr`-${count}`);
    const steps = stepsIn(second);
    if (steps) return dateadd(steps.part, signed(steps.count), first);
    const isInterval = second.kind === 'cast' && second.to.kind === 'interval';
    return isInterval ? call(operator, [first, second]) : dateadd('day', signed(second), asDate(first));
  };
}

/** How many whole parts pass between two timestamps, or two instants. */
function elapsed(part: string, start: Expr, end: Expr): Expr {
  const { months, days, micros } = STEPS.get(part)!;
  if (months === 0) {
    // Whole seconds first, which a kernel can hold for any span.
    const [seconds, length] = [expr`extract(epoch from ${end} - ${start})`, days * 86_400 + Number(micros) / 1e6];
    return length < 1
      ? whole(expr`trunc(${seconds} * ${numberLiteral(`${1_000_000n / micros}`)})`)
      : expr`${whole(expr`trunc(${seconds})`)} / ${numberLiteral(`${length}`)}`;
  }
  const forwards = (from: Expr, to: Expr): Expr => {
    const count = whole(monthsBetween(from, to));
    return expr`${count} - case when ${dateadd('month', count, from)} > ${to} then 1 else 0 end`;
  };
  const count = expr`case when ${start} <= ${end} then ${forwards(start, end)} else -${forwards(end, start)} end`;
  return expr`${count} / ${numberLiteral(`${months}`)}`;
}

/** How many times the part begins between two moments: 23:59 and 00:01 are a day apart. A week begins on Monday. */
function boundaries(part: string, first: Expr, last: Expr): Expr {
  const [start, end] = [asTimestamp(first), asTimestamp(last)];
  if (part === 'day') return expr`${asDate(end)} - ${asDate(start)}`;
  if (part === 'year') return whole(change(part, start, end));
  if (part === 'quarter') return whole(expr`${change('year', start, end)} * 4 + ${change(part, start, end)}`);
  if (part === 'month') return whole(monthsBetween(start, end));
  const [from, to] = [start, end].map((moment) => call('date_trunc', [stringLiteral(part), moment]));
  return elapsed(part, from!, to!);
}

/** `(part, start, end)`, or `(end, start)` in days. */
const datediff: Shorthand = (args) => {
  const part = partOf(args[0]);
  if (args.length === 2) return boundaries('day', args[1]!, args[0]!);
  return args.length === 3 && part ? boundaries(part, args[1]!, args[2]!) : undefined;
};

/** BigQuery's `(end, start, part)`, whose week begins on Sunday. */
const partLastDiff: Shorthand = (args) => {
  const [end, start, last] = args as [Expr, Expr, Expr];
  if (args.length !== 3 || last.kind !== 'column' || partOf(end) !== undefined) return undefined;
  if (last.name.toLowerCase() === 'isoweek') return boundaries('week', start, end);
  const part = partOf(last);
  if (part !== 'week') return part ? boundaries(part, start, end) : undefined;
  return boundaries(part, expr`${asDate(start)} + 1`, expr`${asDate(end)} + 1`);
};

interface Age {
  readonly months: Expr;
  readonly days: Expr;
  readonly time: Expr;
}

/** A figure of PostgreSQL's `age`, which subtracts field by field, and borrows the days of the earlier month. */
function ageAs(figure: (age: Age) => Expr, args: readonly Expr[]): Expr | undefined {
  if (args.length !== 1 && args.length !== 2) return undefined;
  const [a, b] = (args.length === 1 ? [expr`current_date`, ...args] : args).map(asTimestamp) as [Expr, Expr];
  const [later, earlier] = [expr`greatest(${a}, ${b})`, expr`least(${a}, ${b})`];
  const timeOf = (moment: Expr): Expr => expr`${moment} - date_trunc('day', ${moment})`;
  const borrowsDay = expr`case when ${timeOf(later)} < ${timeOf(earlier)} then 1 else 0 end`;
  const days = expr`${change('day', earlier, later)} - ${borrowsDay}`;
  const borrowsMonth = expr`case when ${days} < 0 then 1 else 0 end`;
  const lastDay = expr`date_trunc('month', ${earlier}) + interval '1 month' - interval '1 day'`;
  const unsigned = figure({
    months: expr`${monthsBetween(earlier, later)} - ${borrowsMonth}`,
    days: expr`${days} + ${borrowsMonth} * ${fieldOf('day', lastDay)}`,
    time: expr`${timeOf(later)} - ${timeOf(earlier)} + interval '24 hours' * ${borrowsDay}`,
  });
  return expr`${unsigned} * case when ${a} >= ${b} then 1 when ${a} < ${b} then -1 end`;
}

const AGE_FIELDS: Readonly<Record<string, (age: Age) => Expr>> = {
  year: ({ months }) => expr`floor(${months} / 12.0)`,
  month: ({ months }) => expr`${months} % 12`,
  day: ({ days }) => days,
};

/** `extract(year from age(…))` needs no interval. That matters in the databases whose intervals have no months. */
export function fieldOfAge({ name, args }: Expr & { kind: 'call' }, expand: (node: Expr) => Expr): Expr | undefined {
  const [part, value] = args;
  const isField = (name === 'extract' || name === 'date_part') && args.length === 2;
  if (!isField || value?.kind !== 'call' || value.name !== 'age') return undefined;
  const figure = AGE_FIELDS[partOf(part) ?? ''];
  return figure && ageAs(figure, value.args.map(expand));
}

function ofOne(rewrite: (value: Expr) => Expr): Shorthand {
  return (args) => (args.length === 1 ? rewrite(args[0]!) : undefined);
}

const [add, subtract] = [shifting('+'), shifting('-')];

export const DATE_SHORTHANDS: Readonly<Record<string, Shorthand>> = {
  age: (args) =>
    ageAs(
      ({ months, days, time }) => expr`interval '1 month' * ${months} + interval '1 day' * ${days} + ${time}`,
      args,
    ),
  dateadd: add,
  date_add: add,
  datetime_add: add,
  timestamp_add: add,
  datetime_sub: subtract,
  timestamp_sub: subtract,
  date_sub(args) {
    const part = args.length === 3 && partOf(args[0]);
    return part ? elapsed(part, asTimestamp(args[1]!), asTimestamp(args[2]!)) : subtract(args);
  },
  datediff,
  date_diff: (args) => partLastDiff(args) ?? datediff(args),
  datetime_diff: partLastDiff,
  timestamp_diff(args) {
    const part = args.length === 3 && partOf(args[2]);
    return part && STEPS.get(part)!.months === 0 ? elapsed(part, asInstant(args[1]!), asInstant(args[0]!)) : undefined;
  },
  // Snowflake leaves the part unquoted.
  date_trunc(args) {
    const part = args.length === 2 && args[0]!.kind === 'column' && partOf(args[1]) === undefined && partOf(args[0]);
    return part ? call('date_trunc', [stringLiteral(part), args[1]!]) : undefined;
  },
  timestamp: ofOne(asInstant),
  to_date: ofOne(asDate),
  ...Object.fromEntries(
    ['year', 'quarter', 'month', 'day', 'hour', 'minute'].map((part) => [
      part,
      ofOne((moment) => whole(fieldOf(part, moment))),
    ]),
  ),
};
