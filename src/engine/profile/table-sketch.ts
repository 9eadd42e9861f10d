import { unescape as percentDecoded } from 'node:querystring';
import { looseName } from '../../data/column-names.js';
import { type DataType, UNTYPED } from '../../data/data-type.js';
import { formatValue } from '../../data/format-value.js';
import { Histogram } from '../../data/histogram.js';
import { type ColumnProfile, frequentValues, inputsOf, type TableProfile } from '../../data/profile.js';
import { isMasked, MASKED } from '../../rules/masking.js';
import type { Table } from '../../rules/suite.js';
import { type Arena, wordsOf } from '../../wasm/arena.js';
import type { TablePlan } from '../plan.js';
import { toValue } from '../records/number-reading.js';
import { type BatchColumn, type BatchProfile, isReadAsFloat, MOST_OTHER_FIELDS } from './profile-check.js';
import { type Cell, ValueSketch } from './value-sketch.js';

/** An undeclared column has the type of most of its values, so that a few odd ones don't change it. */
const CLEAR_SHARE = 0.75;
const FEWEST_TO_TELL = 5;

/** Adds up what `profileCheck` finds in each of a table's batches. */
export class TableSketch {
  private readonly known: ReadonlyMap<string, ColumnSketch>;
  /** By loose name. */
  private readonly others = new Map<string, ColumnSketch>();
  private readonly seen = new Set<ColumnSketch>();

  constructor(
    private readonly plan: TablePlan,
    private readonly arena: Arena,
  ) {
    this.known = new Map(plan.scope.columns.map(({ name, type }) => [name, new ColumnSketch(name, type, arena)]));
  }

  add({ columns }: BatchProfile): void {
    for (const column of columns) {
      const sketch = this.known.get(column.name) ?? this.other(column.name);
      sketch.add(column);
      this.seen.add(sketch);
    }
    if (this.others.size <= MOST_OTHER_FIELDS) return;
    for (const key of [...this.others.keys()].sort().slice(MOST_OTHER_FIELDS)) {
      this.seen.delete(this.others.get(key)!);
      this.others.delete(key);
    }
  }

  /**
   * Gives the profile, and frees the arena.
   * @param isInHeader Tells the columns of a table that has no records.
   */
  finish(records: number, paths: readonly string[], isInHeader: (name: string) => boolean): TableProfile {
    const { table, scope } = this.plan;
    const sketches = [
      ...[...this.known.values()].filter((sketch) => this.seen.has(sketch) || isInHeader(sketch.name)),
      ...[...this.others.keys()].sort().map((key) => this.others.get(key)!),
    ];
    const columns = sketches.map((sketch) =>
      sketch.profile(records, isMasked(table, sketch.name), scope.clock.timezone),
    );
    this.arena.release();
    return {
      name: table.name,
      ...inputsOf(paths.map((path) => withoutMaskedFolders(path, table))),
      records,
      columns,
    };
  }

  private other(name: string): ColumnSketch {
    const key = looseName(name);
    const sketch = this.others.get(key) ?? new ColumnSketch(name, UNTYPED, this.arena);
    // JSON may spell a field in several ways.
    if (name < sketch.name) sketch.name = name;
    this.others.set(key, sketch);
    return sketch;
  }
}

/** A folder such as `ssn=123` gives a column its value. */
function withoutMaskedFolders(path: string, table: Table): string {
  return path.replaceAll(/([^/\\=]+)=[^/\\]*(?=[/\\])/g, (folder, name: string) =>
    isMasked(table, percentDecoded(name)) ? `${name}=${MASKED}` : folder,
  );
}

class ColumnSketch {
  private readonly values: ValueSketch;
  private readonly numbers = new Histogram();
  private fractions = 0;
  private readonly moments = { count: 0, dates: 0, least: Number.POSITIVE_INFINITY, most: Number.NEGATIVE_INFINITY };

  constructor(
    public name: string,
    private readonly type: DataType,
    arena: Arena,
  ) {
    this.values = new ValueSketch(arena);
  }

  add({ values, numbers, moments }: BatchColumn): void {
    this.values.add(values);
    if (numbers) {
      const pairs = wordsOf(numbers.buckets);
      for (let at = 0; at < pairs.length; at += 2) this.numbers.add(pairs[at]!, pairs[at + 1]!);
      this.numbers.extend(numbers.least, numbers.most);
      this.fractions += numbers.fractions;
    }
    if (moments) {
      const all = this.moments;
      [all.count, all.dates] = [all.count + moments.count, all.dates + moments.dates];
      [all.least, all.most] = [Math.min(all.least, moments.least), Math.max(all.most, moments.most)];
    }
  }

  profile(records: number, masked: boolean, timezone: string): ColumnProfile {
    const { name, values, moments } = this;
    const type = this.type.kind === 'untyped' ? this.inferredType() : this.type.kind;
    const distinct = values.distinct();
    const counts = { name, type, nulls: records - values.count, distinct };
    if (masked) return counts;
    const textOf = (cell: Cell, as: DataType): string =>
      typeof cell === 'string' ? cell : formatValue(isReadAsFloat(as) ? cell : toValue(cell, as)!, timezone)!;
    const counted = values.counted().map(({ cell, count }) => ({ value: textOf(cell, this.type), count }));
    const numbers = type === 'text' ? undefined : this.numbers.profile();
    const isMoment = (type === 'date' || type === 'timestamp' || type === 'instant') && moments.count > 0;
    return {
      ...counts,
      frequent: frequentValues(counted, distinct, values.count),
      ...(numbers && { numbers }),
      ...(isMoment && {
        earliest: textOf(moments.least, { kind: type }),
        latest: textOf(moments.most, { kind: type }),
      }),
    };
  }

  private inferredType(): ColumnProfile['type'] {
    const { values, numbers, moments, fractions } = this;
    const [clear, unclear] = [values.count * CLEAR_SHARE, values.count * (1 - CLEAR_SHARE)];
    if (values.count < FEWEST_TO_TELL) return null;
    if (numbers.count >= clear) return fractions === 0 ? 'integer' : fractions >= unclear ? 'decimal' : 'number';
    if (moments.count >= clear) return moments.dates >= clear ? 'date' : 'timestamp';
    return numbers.count + moments.count <= unclear ? 'text' : 'mixed';
  }
}
