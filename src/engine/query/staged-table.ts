import { looseName } from '../../data/column-names.js';
import { type NamedType, UNTYPED } from '../../data/data-type.js';
import { addTo } from '../../data/groups.js';
import { decimalMark } from '../../data/parse/numeral.js';
import type { ParseOptions } from '../../data/value.js';
import { quoteName, quoteText } from '../../databases/database.js';
import { duckdb } from '../../databases/duckdb/dialect.js';
import type { DuckdbDatabase } from '../../databases/duckdb/driver.js';
import type { VectorAppender } from '../../databases/duckdb/vector-appender.js';
import { isNumber } from '../../expression/binding/types.js';
import type { FedBatch } from '../checks/feed-check.js';
import { ColumnProfile, type ColumnUse, MAX_DIGITS } from '../staging/column-profile.js';
import { CELL_PARTS, type CellPart, NUMERAL_PLACES, vectorType } from '../staging/stage-column.js';

interface StagedColumn {
  readonly declared: NamedType;
  readonly profile: ColumnProfile;
  /** The name in DuckDB of each part that some batch had. */
  readonly stored: Partial<Record<CellPart, string>>;
}

/**
 * A table's records in DuckDB. Some types are known only after the last record, so queries read a view that casts.
 * Each table has a schema to itself, so that its name clashes with nothing.
 */
export class StagedTable {
  readonly relation: string;
  private readonly columns = new Map<string, StagedColumn>();
  /** The names of the undeclared fields, by their loose names. */
  private readonly spellings = new Map<string, string[]>();
  /** The stored columns after the first, which marks the malformed records. */
  private readonly stored: { readonly name: string; readonly part: CellPart }[] = [];
  private appender: VectorAppender | undefined;
  private isCreated = false;
  private hasMalformed = false;
  private view: string | undefined;
  length = 0;

  constructor(
    private readonly database: DuckdbDatabase,
    readonly schema: string,
    private readonly name: string,
    columns: readonly NamedType[],
    readonly parseOptions: ParseOptions,
  ) {
    this.relation = quoteName(schema, name);
    for (const column of columns) this.addColumn(column);
  }

  async append({ length, fields, columns: fed, malformed }: FedBatch): Promise<void> {
    for (const name of fields) if (!this.columns.has(name)) await this.addField(name);
    // A record's field is found under any spelling, whether or not another record of its batch has that one.
    const columns = new Map(fed);
    for (const name of fields.filter((field) => fed.has(field))) {
      for (const other of this.spellings.get(looseName(name))!)
        if (!columns.has(other)) columns.set(other, fed.get(name)!);
    }
    const added: string[] = [];
    for (const [name, cells] of columns) {
      const { declared, profile, stored } = this.columns.get(name)!;
      profile.merge(cells.findings);
      for (const part of CELL_PARTS.filter((each) => cells[each] && !stored[each])) {
        stored[part] = `c${this.stored.push({ name, part })}`;
        added.push(`${stored[part]} ${vectorType(part, declared.type)}`);
      }
    }
    if (added.length > 0 || !this.isCreated) await this.store(added);
    this.length += length;
    this.hasMalformed ||= malformed !== undefined;
    this.appender ??= await this.database.vectorAppender(this.staging, 'records');
    this.appender.append(length, [malformed, ...this.stored.map(({ name, part }) => columns.get(name)?.[part])]);
  }

  /** Lets queries see the records appended so far, and makes the table if there were none. */
  async store(addedColumns: readonly string[] = []): Promise<void> {
    const { schema, staging, appender, isCreated } = this;
    this.appender = undefined;
    this.isCreated = true;
    appender?.close();
    const statements = isCreated
      ? addedColumns.map((column) => `ALTER TABLE ${staging}.records ADD COLUMN ${column}`)
      : [
          `CREATE SCHEMA ${schema}`,
          `CREATE SCHEMA ${staging}`,
          `CREATE TABLE ${staging}.records (${['malformed BOOLEAN', ...addedColumns].join(', ')})`,
        ];
    if (statements.length > 0) await this.database.execute(statements.join(';'));
  }

  /** The columns with the types that a query sees, if it uses them in these ways. */
  typedColumns(useOf: (column: string) => ColumnUse): NamedType[] {
    return [...this.columns].map(([name, { declared, profile }]) => ({
      name,
      type: profile.type(useOf(name)) ?? declared.type,
    }));
  }

  /** Makes `relation` the typed view for such a query. What it does not need is NULL, even if another test needs it. */
  async publish(isNeeded: (column: string) => boolean, useOf: (column: string) => ColumnUse): Promise<void> {
    const items = [...this.columns].map(
      ([name, column]) => `${isNeeded(name) ? this.typed(column, useOf(name)) : 'NULL'} AS ${quoteName(name)}`,
    );
    // A view needs a column, and JSON input may have given none.
    const list = items.join(', ') || 'malformed AS nothing';
    const view = `SELECT ${list} FROM ${this.staging}.records${this.hasMalformed ? ' WHERE malformed IS NULL' : ''}`;
    if (view !== this.view) await this.database.execute(`CREATE OR REPLACE VIEW ${this.relation} AS ${view}`);
    this.view = view;
  }

  /** The undeclared columns that are text, or in which a value has outer spaces that a type would drop. */
  columnsKeptAsWritten(): string[] {
    return [...this.columns]
      .filter(([, { profile }]) => profile.isText || profile.findings.isPadded)
      .map(([name]) => name);
  }

  /** A new spelling of a field starts with the values that the earlier records have under the first. */
  private async addField(name: string): Promise<void> {
    const [first] = this.spellings.get(looseName(name)) ?? [];
    addTo(this.spellings, looseName(name), name);
    this.addColumn({ name, type: UNTYPED });
    if (first === undefined) return;
    const [earlier, { profile, stored }] = [this.columns.get(first)!, this.columns.get(name)!];
    const parts = CELL_PARTS.filter((part) => earlier.stored[part]);
    if (parts.length === 0) return;
    profile.merge(earlier.profile.findings);
    for (const part of parts) stored[part] = `c${this.stored.push({ name, part })}`;
    await this.store(parts.map((part) => `${stored[part]} ${vectorType(part, UNTYPED)}`));
    const copies = parts.map((part) => `${stored[part]} = ${earlier.stored[part]}`);
    await this.database.execute(`UPDATE ${this.staging}.records SET ${copies.join(', ')}`);
  }

  private addColumn(declared: NamedType): void {
    const profile = new ColumnProfile(declared.type, this.parseOptions);
    this.columns.set(declared.name, { declared, profile, stored: {} });
  }

  private get staging(): string {
    return `${this.schema}_stored`;
  }

  /** A column that DuckDB can't hold raises an error, so that only the tests that read it are lost. */
  private typed({ declared, profile, stored }: StagedColumn, use: ColumnUse): string {
    // Qualified, since the view may give another column the same name.
    const [values, places, texts, standards] = CELL_PARTS.map((part) => stored[part] && `records.${stored[part]}`);
    const hasCommas = decimalMark(this.parseOptions) === ',';
    const numeral = places && numeralText(values!, places);
    const written = firstOf([texts, numeral && hasCommas ? `replace(${numeral}, '.', ',')` : numeral]);
    const type = profile.type(use);
    if (type === undefined) {
      const reason = `${this.name}.${declared.name} needs ${profile.digits} digits, and SQL tests hold at most ${MAX_DIGITS}: declare it as text or as double precision`;
      const hasValue = [values, texts].flatMap((cell) => (cell ? `${cell} IS NOT NULL` : [])).join(' OR ');
      return `CAST(CASE WHEN ${hasValue} THEN ERROR(${quoteText(reason)}) END AS DOUBLE)`;
    }
    if (profile.findings.hasLoneSurrogate) {
      const reason = `a value of ${this.name}.${declared.name} has half of a surrogate pair, which SQL tests can't hold: correct the value`;
      return `CASE WHEN contains(${texts}, chr(65533)) THEN ERROR(${quoteText(reason)}) ELSE ${written} END`;
    }
    if (profile.isBlank) return 'NULL';
    if (type.kind === 'untyped') return written!;
    const parsed = firstOf([standards, texts && hasCommas && isNumber(type) ? `replace(${texts}, ',', '.')` : texts]);
    // Only from text does DuckDB surely give the nearest double.
    const held = numeral && type.kind === 'float' ? numeral : values;
    const typeName = type.kind === 'integer' && type.bits === undefined ? 'HUGEINT' : duckdb.typeName(type);
    return firstOf([held, parsed].map((cell) => cell && `CAST(${cell} AS ${typeName})`)) ?? `CAST(NULL AS ${typeName})`;
  }
}

/** Cuts off the places that were not written, and the point if none was. */
function numeralText(values: string, places: string): string {
  return `left(CAST(${values} AS VARCHAR) || ' ', CASE ${places} WHEN 0 THEN -1 ELSE ${places} END - ${NUMERAL_PLACES + 1})`;
}

function firstOf(cells: readonly (string | undefined)[]): string | undefined {
  const present = cells.filter((cell) => cell !== undefined);
  return present.length > 1 ? `COALESCE(${present.join(', ')})` : present[0];
}
