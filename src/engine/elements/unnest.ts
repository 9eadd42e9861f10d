import { type ArrayElements, type Batch, type Column, MAX_BATCH_LENGTH } from '../../data/batch.js';
import { looseName } from '../../data/column-names.js';
import { arrayOf, fieldOf, isWithin, levelsTo, parentLevel, sharedLevel } from '../../data/element-path.js';
import { levelOfColumns, levelOfIndexColumn } from '../../expression/array-paths.js';
import { arrayCallOf } from '../../expression/bind.js';
import { type ArrayCall, levelIn } from '../../expression/binding/array-calls.js';
import { refineColumn } from '../../formats/columnar/refine-column.js';
import { scanElements } from '../../formats/json/scan-elements.js';
import { textColumn } from '../../formats/text-column.js';
import type { Arena } from '../../wasm/arena.js';
import type { TablePlan } from '../plan.js';
import { Records } from '../records/records.js';
import { ArrayAggregate } from './array-aggregate.js';
import { countColumn, pickColumn } from './pick-column.js';

/** A batch's elements at one level, as records. Each has the columns of the elements and of the record around it too. */
export class Elements extends Records {
  /** @param owners In the heap: each element's row in the batch. */
  constructor(
    readonly unnested: Unnested,
    readonly owners: Int32Array,
    column: Batch['column'],
    malformed: Batch['malformed'] = [],
  ) {
    const { batch, layout, arena, temporary } = unnested.records;
    const columns = new Map<string, Column | undefined>();
    const own: Batch = {
      length: owners.length,
      malformed,
      lineCount: 0,
      skippedLines: 0,
      columnNames: () => batch.columnNames(),
      column: (name) => (columns.has(name) ? columns : columns.set(name, column(name))).get(name),
      ...(batch.line && { line: (row) => batch.line!(owners[row]!) }),
      ...(batch.document && { document: (row) => batch.document!(owners[row]!) }),
    };
    super(own, layout, arena, temporary);
  }

  /** The same in pieces that are no longer than a batch, since a key has 16 bits for its row. */
  pieces(): Elements[] {
    const { length, batch, owners, arena } = this;
    if (length <= MAX_BATCH_LENGTH) return length === 0 ? [] : [this];
    const count = Math.ceil(length / MAX_BATCH_LENGTH);
    return Array.from({ length: count }, (_, piece) => {
      const [from, to] = [piece, piece + 1].map((at) => Math.floor((at * length) / count)) as [number, number];
      const rows = rowsFrom(from, to, arena);
      return new Elements(this.unnested, owners.subarray(from, to), (name) => {
        const column = batch.column(name);
        return column && pickColumn(column, length, rows, arena);
      });
    });
  }
}

/** The elements of one level, and where they lie in the level above. */
interface Level extends ArrayElements {
  readonly elements: Elements;
  /** In the heap: each element's row in the level above. */
  readonly parents: Int32Array;
  /** They are a caller's own values, to which `trim` and `null_values` don't apply. */
  readonly areObjects: boolean;
}

/** What lasts from batch to batch of a table. */
export class Unnester {
  /** By level. */
  readonly usualFields = new Map<string, Set<string>>();
  private readonly calls = new Map<string, (ArrayCall & { reducer: ArrayAggregate | undefined }) | undefined>();

  constructor(private readonly plan: TablePlan) {}

  unnest(records: Records): Unnested {
    return new Unnested(records, this);
  }

  callOf(name: string): (ArrayCall & { reducer: ArrayAggregate | undefined }) | undefined {
    const { calls, plan } = this;
    if (!calls.has(name)) {
      const call = arrayCallOf(name, plan.scope);
      calls.set(name, call && { ...call, reducer: call.aggregate && new ArrayAggregate(call.aggregate, plan) });
    }
    return calls.get(name);
  }
}

/** Opens the arrays of one batch, each once and only when it is asked for. */
export class Unnested {
  private readonly levels = new Map<string, Level>();
  private top: Elements | undefined;

  constructor(
    readonly records: Records,
    private readonly unnester: Unnester,
  ) {}

  at(level: string): Elements {
    if (level !== '') return this.level(level).elements;
    const { length, arena, batch } = this.records;
    this.top ??= new Elements(this, rowsFrom(0, length, arena), (name) => this.column(name, ''), batch.malformed);
    return this.top;
  }

  /** For any level but the records'. */
  level(path: string): Level {
    const key = looseName(path);
    const level = this.levels.get(key) ?? this.open(path);
    this.levels.set(key, level);
    return level;
  }

  private open(path: string): Level {
    const { arena, batch } = this.records;
    const { usualFields } = this.unnester;
    const above = this.at(parentLevel(path));
    const column = above.batch.column(arrayOf(path));
    if (!usualFields.has(path)) usualFields.set(path, new Set());
    const isJson = column?.isJsonLiteral !== undefined && !batch.isColumnar;
    const arrays = column
      ? (column.elements?.() ?? scanElements(column, above.length, arena, isJson, usualFields.get(path)!))
      : noElements(above.length);
    const { offsets } = arrays;
    const [parents, owners] = [arena.words(offsets[above.length]!), arena.words(offsets[above.length]!)];
    spread(offsets, above.owners, parents, owners);
    const elements = new Elements(this, owners, (name) => this.column(name, path));
    return { ...arrays, elements, parents, areObjects: column?.elements !== undefined && !batch.isColumnar };
  }

  /** Undefined for a field that no element has, and for one of another array. */
  private column(name: string, level: string): Column | undefined {
    const { batch, arena, layout } = this.records;
    const call = this.unnester.callOf(name);
    const indexed = levelOfIndexColumn(name);
    const home = call ? sharedLevel(parentLevel(call.level), level) : (indexed ?? levelIn(name, layout.plan.scope));
    if (!isWithin(level, home)) return undefined;
    if (!isWithin(home, level)) {
      const above = this.at(parentLevel(level));
      const column = above.batch.column(name);
      return column && pickColumn(column, above.length, this.level(level).parents, arena);
    }
    if (call?.reducer) return call.reducer.column(this.at(call.level), this.offsetsBetween(level, call.level));
    if (call) return countColumn(this.lengths(call.level), arena);
    if (level === '') return batch.column(name);
    const { offsets, parents, values, fields, areObjects } = this.level(level);
    if (indexed) return countColumn(indexesOf(parents, offsets), arena);
    const found = fieldOf(name) === '' ? values() : fields.column(fieldOf(name));
    if (found === undefined || areObjects) return found;
    return refineColumn(found, parents.length, layout.plan.table.reading);
  }

  private lengths(level: string): Float64Array {
    const { offsets, notArrays } = this.level(level);
    const arrays = this.at(parentLevel(level)).batch.column(arrayOf(level));
    const lengths = new Float64Array(offsets.length - 1);
    const starts = arrays?.looseSpans?.().starts;
    for (let row = 0; row < lengths.length; row++) {
      const length = offsets[row + 1]! - offsets[row]!;
      const isNull = length === 0 && (starts ? starts[row]! < 0 : (arrays?.text(row) ?? null) === null);
      lengths[row] = isNull ? Number.NaN : length;
    }
    for (const row of notArrays) lengths[row] = Number.NaN;
    return lengths;
  }

  /** For each row of the outer level, where its elements start in the inner one. */
  private offsetsBetween(outer: string, inner: string): Int32Array {
    return levelsTo(inner)
      .filter((level) => !isWithin(outer, level))
      .map((level) => this.level(level).offsets)
      .reduce((above, offsets) => above.map((row) => offsets[row]!));
  }
}

/** The records as a check that reads these columns takes them. For a batch that only one check looks at. */
export function unnestFor(columns: readonly string[], records: Records): Records {
  const { plan } = records.layout;
  const level = levelOfColumns(columns, plan.scope);
  return level === undefined ? records : new Unnester(plan).unnest(records).at(level);
}

function noElements(length: number): ArrayElements {
  const fields = { column: () => undefined, columnNames: () => [] };
  return { offsets: new Int32Array(length + 1), notArrays: [], values: () => textColumn([]), fields };
}

function rowsFrom(from: number, to: number, arena: Arena): Int32Array {
  const rows = arena.words(to - from);
  for (let row = 0; row < rows.length; row++) rows[row] = from + row;
  return rows;
}

function spread(offsets: Int32Array, ownersAbove: Int32Array, parents: Int32Array, owners: Int32Array): void {
  for (let row = 0, at = 0; row < ownersAbove.length; row++) {
    for (const end = offsets[row + 1]!; at < end; at++) {
      parents[at] = row;
      owners[at] = ownersAbove[row]!;
    }
  }
}

function indexesOf(parents: Int32Array, offsets: Int32Array): Int32Array {
  const indexes = new Int32Array(parents.length);
  for (let at = 0; at < indexes.length; at++) indexes[at] = at - offsets[parents[at]!]!;
  return indexes;
}
