import type { NamedType } from '../../data/data-type.js';
import type { ParseOptions, TextRow } from '../../data/value.js';
import type { LoadableDatabase } from '../../databases/database.js';
import { quoteName, quoteText } from '../../databases/database.js';
import { duckdb } from '../../databases/duckdb/dialect.js';
import { ColumnProfile, type ColumnUse, MAX_DIGITS } from './column-profile.js';

interface StagedColumn {
  readonly declared: NamedType;
  readonly profile: ColumnProfile;
  /** Some of its values are in the table that maps them to their standard form. */
  isNormalized: boolean;
}

/**
 * A table's records in DuckDB. They are kept as text, since types are known only after the last record,
 * and read through a view that casts them. Each table has a schema to itself, so that its name clashes with nothing.
 */
export class StagedTable {
  private readonly columns: StagedColumn[] = [];
  /** How many of the columns DuckDB has so far. Undefined until it has the table. */
  private stored: number | undefined;

  constructor(
    private readonly database: LoadableDatabase,
    private readonly schema: string,
    private readonly name: string,
    readonly parseOptions: ParseOptions,
  ) {}

  addColumns(columns: readonly NamedType[]): void {
    for (const declared of columns) {
      this.columns.push({
        declared,
        profile: new ColumnProfile(declared.type, this.parseOptions),
        isNormalized: false,
      });
    }
  }

  async append(rows: readonly TextRow[], numbers: readonly (readonly boolean[])[]): Promise<void> {
    await this.store();
    const normalized: TextRow[] = [];
    this.columns.forEach((column, index) => {
      for (let place = 0; place < rows.length; place++) {
        const text = rows[place]![index] ?? null;
        const isNumber = numbers[place]?.[index] ?? false;
        const standard = text === null ? undefined : column.profile.add(text, isNumber);
        if (standard === undefined) continue;
        column.isNormalized = true;
        normalized.push([`${+isNumber}${text}`, standard]);
      }
    });
    const cells = this.columns.map((_, index) => `c${index}`);
    // The number 1.125 and the text "1.125" may differ, so a digit for each cell says which it was.
    const marked =
      numbers.length === 0 ? rows : rows.map((row, place) => [...row, numbers[place]!.map(Number).join('')]);
    if (numbers.length > 0) cells.push('numbers');
    await this.database.load({ schema: this.staging, name: 'records' }, cells, marked);
    if (normalized.length === 0) return;
    await this.database.load({ schema: this.staging, name: 'normalized' }, ['written', 'standard'], normalized);
  }

  /** Makes the typed view of the records appended so far, for a query that uses the columns in these ways. */
  async publish(useOf: (name: string) => ColumnUse): Promise<{ relation: string; columns: NamedType[] }> {
    await this.store();
    const relation = quoteName(this.schema, this.name);
    const items = this.columns.map(
      (column, index) =>
        `${this.typed(column, index, useOf(column.declared.name))} AS ${quoteName(column.declared.name)}`,
    );
    await this.database.execute(
      `CREATE OR REPLACE VIEW ${relation} AS SELECT ${items.join(', ') || 'nothing'} FROM ${this.staging}.records`,
    );
    const columns = this.columns.map(({ declared, profile }) => ({
      name: declared.name,
      type: profile.type(useOf(declared.name)) ?? declared.type,
    }));
    return { relation, columns };
  }

  /** The undeclared columns in which a value has outer spaces that a type would drop. */
  paddedColumns(): string[] {
    return this.columns.filter(({ profile }) => profile.isPadded).map(({ declared }) => declared.name);
  }

  private get staging(): string {
    return `${this.schema}_text`;
  }

  /** A column that DuckDB can't hold raises an error, so that only the tests that read it are lost. */
  private typed({ declared, profile, isNormalized }: StagedColumn, index: number, use: ColumnUse): string {
    const cell = `c${index}`;
    const type = profile.type(use);
    if (type === undefined) {
      const reason = `${this.name}.${declared.name} needs ${profile.digits} digits, and SQL tests hold at most ${MAX_DIGITS}: declare it as text or as double precision`;
      return `CAST(CASE WHEN ${cell} IS NOT NULL THEN ERROR(${quoteText(reason)}) END AS DOUBLE)`;
    }
    if (profile.hasLoneSurrogate) {
      const reason = `a value of ${this.name}.${declared.name} has half of a surrogate pair, which SQL tests can't hold: correct the value`;
      return `CASE WHEN contains(${cell}, chr(65533)) THEN ERROR(${quoteText(reason)}) ELSE ${cell} END`;
    }
    if (profile.isBlank) return 'NULL';
    if (type.kind === 'untyped') return cell;
    const written = `COALESCE(substr(numbers, ${index + 1}, 1), '0') || ${cell}`;
    const standard = `(SELECT any_value(standard) FROM ${this.staging}.normalized WHERE written = ${written})`;
    const typeName = type.kind === 'integer' && type.bits === undefined ? 'HUGEINT' : duckdb.typeName(type);
    return `CAST(${isNormalized ? `COALESCE(${standard}, ${cell})` : cell} AS ${typeName})`;
  }

  private async store(): Promise<void> {
    const added = this.columns.map((_, index) => `c${index} VARCHAR`).slice(this.stored);
    // A table needs a column, and JSON input may have given none yet.
    const statements =
      this.stored === undefined
        ? [
            `CREATE SCHEMA ${this.schema}`,
            `CREATE SCHEMA ${this.staging}`,
            `CREATE TABLE ${this.staging}.records (${['nothing BOOLEAN', 'numbers VARCHAR', ...added].join(', ')})`,
            `CREATE TABLE ${this.staging}.normalized (written VARCHAR, standard VARCHAR)`,
          ]
        : added.map((column) => `ALTER TABLE ${this.staging}.records ADD COLUMN ${column}`);
    this.stored = this.columns.length;
    for (const statement of statements) await this.database.execute(statement);
  }
}
