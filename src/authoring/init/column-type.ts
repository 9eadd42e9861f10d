import { counted } from '../../report/terminal-text.js';
import { type ColumnStats, NUMBER_KINDS } from './column-stats.js';
import type { ValueKind } from './value-kind.js';

export interface ChosenType {
  /** Undefined for a column with no values. */
  readonly sql: string | undefined;
  readonly dateFormat?: string | undefined;
  /** Why it is text, where that may surprise. */
  readonly remark?: string | undefined;
}

/** A column gets the first of these types that accepts every kind of value in it. */
const TYPES: readonly (readonly [sql: string, takes: readonly ValueKind[]])[] = [
  ['boolean', ['boolean']],
  ['integer', ['integer']],
  ['bigint', ['integer', 'bigint']],
  ['numeric', ['integer', 'bigint', 'decimal']],
  ['double precision', NUMBER_KINDS],
  ['date', ['date']],
  ['timestamp', ['date', 'timestamp']],
  ['timestamptz', ['date', 'timestamp', 'instant']],
  ['time', ['time']],
  ['uuid', ['uuid']],
];
const CODE_NAME =
  /(?:^|_)(?:zip\d?|zipcode|postal|postcode|postalcode|plz|phone|telephone|fax|fips|ssn|isbn|ean|upc|gtin)(?:_(?:code|number|no))?$/;
const KEY_NAME = /(?:^|_)(?:id|uuid|guid|key|pk|code|sku|no|nr|num|number|seq|line)$|^id_/;
/** A column with no more than this share of stray text was probably meant to have a type. */
const STRAY_SHARE = 0.05;

/** `orderID` and `Order ID` are both `order_id`. */
export function wordsOf(name: string): string {
  return name
    .replaceAll(/(\p{Ll})(\p{Lu})/gu, '$1_$2')
    .toLowerCase()
    .replaceAll(/[^\p{L}\d]+/gu, '_');
}

export function isNamedAsCode(name: string): boolean {
  return CODE_NAME.test(wordsOf(name));
}

export function isNamedAsKey(name: string): boolean {
  return KEY_NAME.test(wordsOf(name));
}

export function chooseType(stats: ColumnStats): ChosenType {
  const { name, values, kinds, nativeKinds, dateOrders, hasQuotedLiterals, hasOtherDates } = stats;
  if (values === 0) return { sql: undefined };
  const sql = typeFor([...kinds.keys()]);
  if (sql === undefined) return text(whyText(stats));
  if (hasQuotedLiterals) return text('the input holds its values as strings');
  if (/int/.test(sql) && isNamedAsCode(name)) return text('its name is that of a code');
  if (nativeKinds.has('float') && /int|numeric/.test(sql)) return { sql: 'double precision' };
  if (nativeKinds.has('decimal') && /int/.test(sql)) return { sql: 'numeric' };
  if (sql === 'integer' && stats.hasWideIntegers) return { sql: 'bigint' };
  if (dateOrders === undefined) return { sql };
  if (dateOrders.length === 0 || hasOtherDates) return text('its dates are written in several ways');
  if (dateOrders.length === 1) return { sql, dateFormat: dateOrders[0] };
  return text(`its dates could be ${dateOrders.join(' or ')}: give --date-format`);
}

function typeFor(kinds: readonly ValueKind[]): string | undefined {
  return TYPES.find(([, takes]) => kinds.every((kind) => takes.includes(kind)))?.[0];
}

function text(reason: string | undefined): ChosenType {
  return { sql: 'text', remark: reason && `Text, since ${reason}.` };
}

function whyText({ kinds, values, firstText }: ColumnStats): string | undefined {
  const others = [...kinds.keys()].filter((kind) => kind !== 'text');
  if (!kinds.has('text')) {
    const isDigits = others.every((kind) => kind === 'code' || NUMBER_KINDS.includes(kind));
    return isDigits ? 'a number would alter some values, as by dropping leading zeros' : undefined;
  }
  const strays = kinds.get('text')!;
  const isCounted = [...kinds.values()].reduce((sum, count) => sum + count) === values;
  const meant = typeFor(others);
  if (!isCounted || strays > values * STRAY_SHARE || meant === undefined) return undefined;
  return `${counted(strays, 'value')} can't be read as ${meant}, such as '${firstText}'. See --null-values`;
}
