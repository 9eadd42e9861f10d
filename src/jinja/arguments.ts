import { floatArgument, isList } from '../rules/python-text.js';
import { type Argument, NumberArgument, TableArgument } from '../rules/rule.js';
import { fail } from './jinja-error.js';
import { checkDigits, scanned, spend } from './limits.js';
import { Dict, JinjaObject, LongFloat, numeric, repr, str, Undefined, type Value } from './values.js';

/** A `ref()` or `source()` where only a whole setting may be one. */
class Table extends JinjaObject {
  readonly type = 'Relation';

  constructor(private readonly table: TableArgument) {
    super();
  }

  override repr(): string {
    return fail('ref() and source() must stand alone here. A subquery needs a singular test.');
  }

  override toArgument(): Argument {
    return this.table;
  }
}

/** A setting's value as a template sees it. Lists and mappings are copied, since a template may change them. */
export function fromArgument(argument: Argument, table = (given: TableArgument): Value => new Table(given)): Value {
  if (typeof argument !== 'object' || argument === null) return argument;
  if (argument instanceof TableArgument) return table(argument);
  if (argument instanceof NumberArgument) return parseNumber(argument.text);
  spend(1);
  if (isList(argument)) return argument.map((item) => fromArgument(item, table));
  return new Dict(Object.entries(argument).map(([key, item]) => [key, fromArgument(item, table)]));
}

export function toArgument(value: Value): Argument {
  spend(1);
  if (typeof value === 'string') return scanned(value);
  if (value === null || typeof value === 'boolean') return value;
  if (numeric(value) !== undefined) return new NumberArgument(repr(value));
  if (value instanceof Dict)
    return Object.fromEntries(value.entries().map(([key, item]) => [scanned(str(key)), toArgument(item)]));
  if (!(value instanceof JinjaObject)) return (value as Value[]).map(toArgument);
  if (value.toArgument) return value.toArgument();
  return (value instanceof Undefined ? undefined : value.elements())?.map(toArgument) ?? value.text();
}

/** A decimal number as Python would read it, but with every digit kept. */
export function parseNumber(text: string): Value {
  checkDigits(text.length);
  if (/^[-+]?\d+$/.test(text)) return BigInt(text);
  const number = Number(text.replace(/inf$/, 'Infinity'));
  if (!Number.isFinite(number)) return number;
  const kept = floatArgument(text).text;
  return kept === repr(number) ? number : new LongFloat(kept);
}
