import type { ExactNumbers } from '../../../../config/json-schema/exact-numbers.js';
import { type Column, UNUSUAL } from '../../../../data/batch.js';
import { matchColumn } from '../../../../data/column-names.js';
import { BOOLEAN } from '../../../../data/data-type.js';
import { decimalMark } from '../../../../data/parse/numeral.js';
import { isNumber as isNumberType } from '../../../../expression/binding/types.js';
import { compileJavaScriptRegex, type Matcher } from '../../../../expression/pattern/pattern.js';
import { decodeUnusual } from '../../../../formats/decode-numbers.js';
import { areUtf8 } from '../../../../formats/json/nested-cells.js';
import { type Arena, withArena } from '../../../../wasm/arena.js';
import * as Kind from '../../../../wasm/assembly/json/codes.js';
import { kernels } from '../../../../wasm/heap.js';
import { FALSE, TRUE } from '../../../kernels/kernel.js';
import { numbersToTruths, wholes } from '../../../kernels/numbers.js';
import type { Records } from '../../../records/records.js';
import type { TypedColumn } from '../../../records/typed-column.js';
import { type Field, holdsDocuments, JSON_NUMBER, parseExactly, readCell, withoutNullFields } from '../documents.js';
import {
  type Cells,
  guessKinds,
  hasKind,
  isNumber,
  jsonProperties,
  type KindTable,
  kindTable,
  lookUp,
  type Properties,
  type Reading,
  startReading,
  textKinds,
  Values,
} from './values.js';

/** The records of a batch, as `documentReader` would give them one by one. Undefined for a caller's own objects. */
export function recordValues(records: Records, fields: readonly Field[], numbers: ExactNumbers): Values | undefined {
  const { batch, length, arena } = records;
  const reading = startReading(arena, (text) => parseExactly(text, numbers));
  let properties: Properties | undefined;
  if (batch.jsonFields && fields.length > 0) properties = withPartitionColumns(records, fields, numbers, reading);
  else if (batch.jsonFields) properties = jsonProperties(batch, reading);
  else if (!holdsDocuments(batch)) properties = cellProperties(records, fields, numbers, reading);
  return properties && new Values({ kinds: arena.filledBytes(length, Kind.OBJECT), properties }, reading);
}

/** Undefined if some record of JSON text has such a field of its own. */
function withPartitionColumns(
  records: Records,
  fields: readonly Field[],
  numbers: ExactNumbers,
  reading: Reading,
): Properties | undefined {
  const { batch } = records;
  const [own, cells] = [jsonProperties(batch, reading), cellProperties(records, fields, numbers, reading)];
  const others = own.names.filter((name) => matchColumn(name, batch.partitionColumns!).length === 0);
  if (!cells || batch.jsonFields!(own.names.filter((name) => !others.includes(name))).some(Boolean)) return undefined;
  return {
    names: [...others, ...cells.names],
    read(names) {
      const added = cells.read(names)!;
      return own.read(names)?.map((values, at) => values ?? added[at]);
    },
  };
}

function cellProperties(
  records: Records,
  fields: readonly Field[],
  numbers: ExactNumbers,
  reading: Reading,
): Properties | undefined {
  const byName = new Map(fields.map((field) => [field.property, field]));
  if (byName.size < fields.length) return undefined;
  const valuesOf = (field: Field | undefined): Values | undefined =>
    field && cellValues(records, field, numbers, reading);
  return { names: [...byName.keys()], read: (names) => names.map((name) => valuesOf(byName.get(name))) };
}

/** How the cells of a column are read. It follows `readCell`, and leaves UNKNOWN whatever that alone can tell. */
class CellRules {
  readonly takesOnlyText: boolean;
  readonly takesBooleans: boolean;
  readonly takesNumbers: boolean;
  /** Only JSON's own spelling makes a number, since any other text is a string. */
  readonly isStrict: boolean;
  /** Such as `True` and `0`. */
  readonly takesAnyBoolean: boolean;
  /** From a cell's guessed kind, and from the boolean that it spells or else whether it is spelt as a number may be. */
  readonly table: KindTable;

  constructor(types: ReadonlySet<string>, isLiteral: boolean) {
    const isGuessed = isLiteral && types.size === 0;
    const takesBooleans = isGuessed || types.has('boolean');
    this.takesBooleans = takesBooleans;
    this.takesOnlyText = !isLiteral && [...types].every((type) => type === 'string' || type === 'null');
    this.takesNumbers = isGuessed || types.has('number');
    this.isStrict = isGuessed || types.has('string');
    this.takesAnyBoolean = takesBooleans && !this.isStrict && !this.takesNumbers;
    const isText = types.has('string') || !(this.takesNumbers || takesBooleans);
    this.table = kindTable((guess, truth) => {
      if (guess === Kind.ABSENT) return types.has('null') ? Kind.NULL_VALUE : Kind.ABSENT;
      if (guess === Kind.ARRAY && (isLiteral || types.has('array'))) return guess;
      if (guess === Kind.OBJECT && (isLiteral || types.has('object'))) return guess;
      if (this.takesAnyBoolean)
        return truth === TRUE ? Kind.TRUE_VALUE : truth === FALSE ? Kind.FALSE_VALUE : Kind.UNKNOWN;
      if (takesBooleans && (guess === Kind.TRUE_VALUE || guess === Kind.FALSE_VALUE)) return guess;
      if (this.takesNumbers && (truth === TRUE || !this.isStrict)) return isNumber(guess) ? guess : Kind.UNKNOWN;
      return isText ? Kind.STRING : Kind.UNKNOWN;
    });
  }
}

const KIND_OF_TRUTH = kindTable((truth) => [Kind.FALSE_VALUE, Kind.TRUE_VALUE, Kind.ABSENT][truth] ?? Kind.UNKNOWN);

const knownRules = new WeakMap<Field, readonly [ofText: CellRules, ofLiterals: CellRules]>();
let jsonNumber: Matcher | undefined;

function rulesOf(field: Field, isLiteral: boolean): CellRules {
  if (!knownRules.has(field))
    knownRules.set(field, [new CellRules(field.types, false), new CellRules(field.types, true)]);
  return knownRules.get(field)![+isLiteral]!;
}

function cellValues(records: Records, field: Field, exact: ExactNumbers, outer: Reading): Values {
  const { length, batch } = records;
  const { arena } = outer;
  const column = records.column(field.column);
  const valueAt = (row: number): unknown => readCell(column, row, field.types, exact);
  const stored = storedScalars(column.source, rulesOf(field, true), length, arena);
  if (stored) return new Values({ ...stored, valueAt, source: column }, outer);

  const spans = column.spans();
  // In a typed file, either every cell of a column is a literal or none is.
  const { source } = column;
  const isLiteral = source.isJsonLiteral?.(spans.starts.findIndex((start) => start >= 0)) === true;
  const { takesOnlyText, takesNumbers, isStrict, takesAnyBoolean, table } = rulesOf(field, isLiteral);

  const mark = isStrict || isLiteral ? '.' : decimalMark(column.layout.parseOptions);
  const numbers = takesNumbers ? floatsOf(column, mark, length, arena) : undefined;
  let truths: Uint8Array | undefined;
  if (takesAnyBoolean) truths = numbersToTruths(column.cells(records.layout.parseOptions).read(BOOLEAN)!.vector, arena);
  else if (takesNumbers && isStrict) {
    truths = arena.bytes(length);
    jsonNumber ??= compileJavaScriptRegex(JSON_NUMBER.source);
    jsonNumber.testSpans(spans, length, truths);
  }
  const guesses = takesOnlyText ? textKinds(spans, length, arena) : guessKinds(spans, numbers, length, arena);
  const kinds = lookUp(table, guesses, truths, arena);

  const parse = isLiteral ? (text: string) => withoutNullFields(outer.parse(text)) : outer.parse;
  const values = new Values(
    { kinds, spans, numbers, valueAt, source: column },
    { ...outer, parse, dropsNulls: isLiteral },
  );
  // A typed file can hold text that is not UTF-8, which Ajv sees with replacement characters.
  for (const kind of batch.isColumnar ? [Kind.STRING, Kind.ARRAY] : []) {
    if (hasKind(kinds, kind) && !withArena((scratch) => areUtf8(spans, kinds, kind, scratch))) values.giveUp(kind);
  }
  // Text that only starts like an array or an object is a string, so they are opened before any keyword sees them.
  if (field.types.has('array') || isLiteral) values.items();
  if (field.types.has('object') || isLiteral) values.names();
  return values;
}

/** A typed file's numbers or booleans, without their text. Undefined if that is needed after all. */
function storedScalars(source: Column, rules: CellRules, length: number, arena: Arena): Cells | undefined {
  const type = source.storedType;
  if (type?.kind === 'boolean' && rules.takesBooleans) {
    const bits = source.numbers?.({ kind: 'boolean' });
    const truths = bits && numbersToTruths(wholes(arena.placeNumbers(bits.values)), arena);
    return truths && { kinds: lookUp(rules.table, lookUp(KIND_OF_TRUTH, truths, undefined, arena), truths, arena) };
  }
  const read = type && isNumberType(type) && rules.takesNumbers ? source.numbers?.({ kind: 'float' }) : undefined;
  if (!type || !read) return undefined;
  const limit =
    type.kind === 'decimal' ? 10 ** (Kind.MOST_EXACT_DIGITS - (type.scale ?? Number.POSITIVE_INFINITY)) : 2 ** 53;
  const [numbers, guesses] = [arena.placeNumbers(read.values), arena.bytes(length)];
  kernels()!.kindsOfNumbers(numbers.byteOffset, limit, length, guesses.byteOffset);
  if (hasKind(guesses, Kind.UNKNOWN)) return undefined;
  return { kinds: lookUp(rules.table, guesses, arena.filledBytes(length, TRUE), arena), numbers };
}

function floatsOf(column: TypedColumn, mark: string, length: number, arena: Arena): Float64Array {
  const reading = { kind: 'float' } as const;
  // A typed file's own reading may differ from that of its text, which is what Ajv is given.
  const own = mark === '.' && !column.source.isTyped ? column.source.numbers?.(reading) : undefined;
  return arena.placeNumbers(
    (own ?? decodeUnusual(column.spans(), arena.filledNumbers(length, UNUSUAL), reading, { decimalMark: mark })).values,
  );
}
