import { withDeclaredNames } from '../data/aliases.js';
import { looseName } from '../data/column-names.js';
import type { DataType } from '../data/data-type.js';
import { Decimal } from '../data/decimal.js';
import { formatValue } from '../data/format-value.js';
import { readValue } from '../data/read-value.js';
import { Moment, type ParseOptions, Unreadable } from '../data/value.js';
import type { TablePlan } from '../engine/plan.js';
import { TableLayout } from '../engine/records/table-layout.js';
import { ABSENT, type Fields, findField, hasFields } from '../formats/objects/find-field.js';
import { isLiteral, valueText } from '../formats/objects/value-text.js';
import { aliasesOf } from '../rules/aliases.js';

export type RecordValue = Record<string, unknown>;

/** Gives a valid record's declared columns, typed. */
export type ValueReader = (record: unknown) => RecordValue;

/** `address.zip` is a path, and `No. of items` is not. */
const PATH = /^[^.\s][^.]*(?:\.[^.\s][^.]*)+$/;
const FINE_SECONDS = /(?<=:\d\d)[.,](\d{7,})/;

/** @param typedColumns Those that came from a format with types, to which the options on spelling don't apply. */
export function valueReader(plan: TablePlan, typedColumns: readonly string[] = []): ValueReader {
  const layout = new TableLayout(plan);
  let names: string[] | undefined;
  return (given) => {
    // Of an element's path, only the array is taken. A parent comes before the fields in it.
    names ??= [...new Set(plan.table.columns.map(({ name }) => name))].sort((a, b) => depthOf(a) - depthOf(b));
    const record = hasFields(given) ? withDeclaredNames(given, aliasesOf(plan.table)) : {};
    const value: RecordValue = {};
    for (const declared of names) {
      const isElement = declared.includes('[]') && !hasOwnField(record, declared);
      const name = isElement ? declared.slice(0, declared.indexOf('[]')) : declared;
      const found = findField(record, name);
      const cell = found === ABSENT ? null : (found ?? null);
      const { type, parseOptions } = layout.column(name, isLiteral(cell) || typedColumns.includes(name));
      const steps = PATH.test(name) && !hasOwnField(record, name) ? name.split('.') : [name];
      put(value, steps, isElement ? cell : typedCell(cell, type, parseOptions));
    }
    return value;
  };
}

function depthOf(name: string): number {
  return PATH.test(name) ? name.split('.').length : 1;
}

function hasOwnField(record: Fields, name: string): boolean {
  return Object.keys(record).some((key) => looseName(key) === looseName(name));
}

/** It copies each object on the way, which may be the record's own. A declared parent that is no object stays. */
function put(target: RecordValue, [step, ...rest]: readonly string[], cell: unknown): void {
  let member = cell;
  if (rest.length > 0) {
    const parent = Object.hasOwn(target, step!) ? target[step!] : {};
    if (!hasFields(parent)) return;
    member = { ...parent };
    put(member as RecordValue, rest, cell);
  }
  if (step === '__proto__') Object.defineProperty(target, step, { value: member, enumerable: true, writable: true });
  else target[step!] = member;
}

/** A cell that is not of its type stays as it is. Its record is valid only if the `data_type` check merely warns. */
function typedCell(cell: unknown, type: DataType, parseOptions: ParseOptions): unknown {
  const isNested = cell instanceof Uint8Array || (typeof cell === 'object' && isLiteral(cell));
  if (type.kind === 'untyped' || (type.kind === 'text' && isNested)) return cell;
  const text = valueText(cell, parseOptions.timezone);
  const value = text === null ? null : readValue(text, type, parseOptions);
  if (value instanceof Unreadable) return cell;
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (value instanceof Decimal) return unrounded(value, text!, parseOptions);
  if (value instanceof Moment && FINE_SECONDS.test(text!)) return withAllDigits(text!, type, parseOptions);
  return typeof value === 'object' ? formatValue(value, 'UTC') : value;
}

/** At its declared scale, or with more places where that would round it. */
function unrounded({ scale }: Decimal, text: string, parseOptions: ParseOptions): string {
  let exact = readValue(text, { kind: 'decimal' }, parseOptions) as Decimal;
  while (exact.scale > scale && exact.units % 10n === 0n) exact = exact.withScale(exact.scale - 1);
  return exact.withScale(Math.max(scale, exact.scale)).toString();
}

/** A `Moment` holds only microseconds. */
function withAllDigits(text: string, type: DataType, parseOptions: ParseOptions): string {
  const digits = FINE_SECONDS.exec(text)![1]!.replace(/0+$/, '');
  const whole = text.replace(FINE_SECONDS, (fraction) => fraction.replaceAll(/\d/g, '0'));
  const formatted = formatValue(readValue(whole, type, parseOptions) as Moment, 'UTC')!;
  return digits === '' ? formatted : formatted.replace(/:\d\d:\d\d/, `$&.${digits}`);
}
