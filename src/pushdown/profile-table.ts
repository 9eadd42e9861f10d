import { FLOAT, type NamedType } from '../data/data-type.js';
import { BUCKETS_PER_DOUBLING, bucketOf, Histogram } from '../data/histogram.js';
import {
  type ColumnProfile,
  FREQUENT_SHARE,
  type FrequentValue,
  frequentValues,
  inputsOf,
  MOST_LISTED,
  type TableProfile,
} from '../data/profile.js';
import type { TextRow } from '../data/value.js';
import { isDateLike, isNumber } from '../expression/binding/types.js';
import { isMasked } from '../rules/masking.js';
import { cast, columnSql } from '../sql/operand.js';
import { isFiniteFloat, renderAsText } from '../sql/render-value.js';
import { type Compilation, pathText, type SourceTable, shownName } from './compile/source-table.js';
import type { SourceDatabase } from './source.js';

/** So that no statement has more columns or branches than a database allows. */
const COLUMNS_PER_QUERY = 50;

/**
 * Profiles a table inside its database: one scan for the counts, and for each column one more for its frequent values
 * and one for its numbers. A masked column's values stay there.
 */
export async function profileTable(
  source: SourceDatabase,
  table: SourceTable,
  compilation: Compilation,
): Promise<TableProfile> {
  const all = table.scope.columns.filter(({ name }) => !table.absent?.includes(name));
  const columns: ColumnProfile[] = [];
  let records = 0;
  for (let from = 0; from === 0 || from < all.length; from += COLUMNS_PER_QUERY) {
    const some = all
      .slice(from, from + COLUMNS_PER_QUERY)
      .map((column) => new ProfiledColumn(column, table, compilation));
    const items = ['COUNT(*)', ...some.flatMap((column) => column.figuresSql())];
    const [figures] = await source.rows(
      `SELECT ${items.map((item, at) => `${item} AS rowgate_${at}`).join(', ')} FROM ${table.records}`,
    );
    const unread = [...figures!];
    records = Number(unread.shift());
    for (const column of some) column.takeFigures(unread);
    for (const kind of ['values', 'buckets'] as const) {
      const queries = some.flatMap((column, place) => column[`${kind}Sql`](place) ?? []);
      for (const [place, ...row] of queries.length > 0 ? await source.rows(queries.join('\nUNION ALL ')) : [])
        some[Number(place)]![kind].push(row);
    }
    columns.push(...some.map((column) => column.profile(records)));
  }
  return { name: table.rules.name, ...inputsOf([pathText(table.path)]), records, columns };
}

class ProfiledColumn {
  /** The rows that `valuesSql` and `bucketsSql` gave. */
  readonly values: TextRow[] = [];
  readonly buckets: TextRow[] = [];
  private readonly sql: string;
  private readonly text: string;
  private readonly masked: boolean;
  /** Its finite numbers, as doubles. */
  private readonly float: string | undefined;
  private count = 0;
  private distinct = 0;
  private extremes: TextRow = [];

  constructor(
    private readonly column: NamedType,
    private readonly table: SourceTable,
    private readonly compilation: Compilation,
  ) {
    const { name, type } = column;
    this.sql = columnSql(column, compilation);
    this.text = renderAsText({ sql: this.sql, type }, compilation);
    this.masked = table.readsMasked === true || isMasked(table.rules, name);
    const float = cast(this.sql, FLOAT, compilation);
    this.float = isNumber(type) ? `(CASE WHEN ${isFiniteFloat(float, compilation)} THEN ${float} END)` : undefined;
  }

  figuresSql(): string[] {
    const { sql, float } = this;
    const { type } = this.column;
    const hasRange = !this.masked && (float !== undefined || isDateLike(type));
    const extremes = (hasRange ? ['MIN', 'MAX'] : []).map((name) => `${name}(${float ?? sql})`);
    return [`COUNT(${this.key})`, `COUNT(DISTINCT ${this.key})`, ...extremes];
  }

  /** Takes its own from the start of the row. */
  takeFigures(row: (string | null)[]): void {
    const [count, distinct, ...extremes] = row.splice(0, this.figuresSql().length);
    [this.count, this.distinct, this.extremes] = [Number(count), Number(distinct), extremes];
  }

  valuesSql(place: number): string | undefined {
    const { count, distinct, key, compilation } = this;
    const least = distinct <= MOST_LISTED ? 1 : Math.ceil(count * FREQUENT_SHARE);
    if (this.masked || count === 0 || count - distinct + 1 < Math.max(least, 2)) return undefined;
    const text =
      key === this.text ? 'rowgate_value' : renderAsText({ sql: 'rowgate_value', type: this.column.type }, compilation);
    const cells = `SELECT ${key} AS rowgate_value FROM ${this.table.records}`;
    const counted = `SELECT rowgate_value, COUNT(*) AS rowgate_count FROM (${cells}) AS rowgate_cells WHERE rowgate_value IS NOT NULL GROUP BY rowgate_value`;
    return `SELECT ${place} AS rowgate_place, ${text} AS rowgate_text, rowgate_count FROM (${counted}) AS rowgate_counted WHERE rowgate_count >= ${least}`;
  }

  /** The logarithm may put a power of two just below itself. It then has 128 steps, which is the same bucket. */
  bucketsSql(place: number): string | undefined {
    const { float, compilation } = this;
    if (this.masked || float === undefined || this.count === 0) return undefined;
    const two = cast('2', FLOAT, compilation);
    const numbers = `SELECT ${float} AS rowgate_number FROM ${this.table.records}`;
    const exponent = `CASE WHEN rowgate_number = 0 THEN 0 ELSE GREATEST(LEAST(FLOOR(LN(ABS(rowgate_number)) / LN(${two})), 1000), -1000) END`;
    const sized = `SELECT rowgate_number, ${exponent} AS rowgate_exponent FROM (${numbers}) AS rowgate_numbers WHERE rowgate_number IS NOT NULL`;
    const steps = `FLOOR(ABS(rowgate_number) / POWER(${two}, rowgate_exponent) * ${BUCKETS_PER_DOUBLING})`;
    const placed = `SELECT SIGN(rowgate_number) AS rowgate_sign, rowgate_exponent, ${steps} AS rowgate_steps FROM (${sized}) AS rowgate_sized`;
    const bucket = 'rowgate_sign, rowgate_exponent, rowgate_steps';
    return `SELECT ${place} AS rowgate_place, ${bucket}, COUNT(*) AS rowgate_count FROM (${placed}) AS rowgate_placed GROUP BY ${bucket}`;
  }

  profile(records: number): ColumnProfile {
    const { column, table, count, distinct } = this;
    const name = shownName(column.name, table.rules, table.scope.columns, this.compilation.dialect);
    const counts = {
      name,
      type: column.type.kind === 'untyped' ? 'text' : column.type.kind,
      nulls: records - count,
      distinct,
    } as const;
    if (this.masked) return counts;
    // Each database has its own notation for a float's exponent.
    const standard = (text: string): string => (column.type.kind === 'float' ? String(Number(text)) : text);
    const counted = this.values.map(
      ([value, each]): FrequentValue => ({ value: standard(value!), count: Number(each) }),
    );
    const [earliest, latest] = this.extremes;
    const histogram = new Histogram();
    for (const row of this.buckets) {
      const [sign, exponent, steps, each] = row.map(Number) as [number, number, number, number];
      histogram.add(bucketOf(sign, exponent, steps), each);
    }
    histogram.extend(Number(earliest), Number(latest));
    const numbers = histogram.profile();
    return {
      ...counts,
      frequent: frequentValues(counted, distinct, count),
      ...(numbers && { numbers }),
      ...(isDateLike(column.type) && earliest && latest && { earliest, latest }),
    };
  }

  /** What tells its values apart. Not every type that is tested as text can be compared as it is stored. */
  private get key(): string {
    const { type } = this.column;
    return isNumber(type) || isDateLike(type) ? this.sql : this.text;
  }
}
