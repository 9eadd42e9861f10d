import type { Table } from 'apache-arrow';
import { matchColumn } from '../../data/column-names.js';
import type { DataType } from '../../data/data-type.js';
import { RowgateError } from '../../data/errors.js';
import { EXPORT_COLUMNS, type ExportColumn } from '../../data/invalid-row.js';
import type { TextRow } from '../../data/value.js';
import type { CatalogColumn } from '../../databases/database.js';
import { textRowsOf } from '../../formats/columnar/read-columns.js';
import type { SqlDialect } from '../../sql/dialect.js';

export const EXPORT_TYPES: Readonly<Record<ExportColumn['type'], DataType>> = {
  text: { kind: 'text' },
  instant: { kind: 'instant' },
  integer: { kind: 'integer', bits: 32 },
  bigint: { kind: 'integer', bits: 64 },
};

/** An escaped backslash, a surrogate pair, or what `jsonb` refuses: NUL and a lone surrogate. */
const JSON_ESCAPE = /\\\\|\\ud[89ab]..\\ud[c-f]..|\\u(0000|d[89a-f]..)/gi;

/** The columns of an export table that rowgate creates. */
export function standardColumns(dialect: SqlDialect): CatalogColumn[] {
  return EXPORT_COLUMNS.map(({ name, type }) => ({
    name,
    sqlType: dialect.typeName(EXPORT_TYPES[type]),
    type: EXPORT_TYPES[type],
    needsValue: false,
  }));
}

/** Maps the export's columns to those of a database table, which the user may have created. */
export class ExportLayout {
  readonly columns: CatalogColumn[] = [];
  private readonly indexes: number[] = [];

  /**
   * Refuses a table that could not take every row unaltered.
   * @param described Empty if the table is yet to be created.
   */
  constructor(
    described: readonly CatalogColumn[],
    place: string,
    private readonly dialect: SqlDialect,
  ) {
    const existing = described.length > 0 ? described : standardColumns(dialect);
    const header = existing.map(({ name }) => name);
    const problems: string[] = [];
    EXPORT_COLUMNS.forEach((wanted, index) => {
      const column = existing[matchColumn(wanted.name, header)[0] ?? -1];
      if (!column) {
        if (!wanted.optional) problems.push(`it lacks the column ${wanted.name}`);
        return;
      }
      if (wouldAlter(wanted, column)) problems.push(`its column ${column.name} is ${column.sqlType}, not text`);
      this.columns.push(column);
      this.indexes.push(index);
    });
    for (const column of existing) {
      if (column.needsValue && !this.columns.includes(column)) {
        problems.push(`its extra column ${column.name} needs a value, being NOT NULL with no default`);
      }
    }
    if (problems.length === 0) return;
    throw new RowgateError(
      `Can't write ${place}: ${problems.join('; ')}. Alter the table (rowgate ddl prints the columns), or choose another --export-name.`,
      { code: 'DESTINATION_FAILED' },
    );
  }

  get names(): string[] {
    return this.columns.map(({ name }) => name);
  }

  /** The export's columns that the table has, in the order of `columns`. */
  get written(): ExportColumn[] {
    return this.indexes.map((index) => EXPORT_COLUMNS[index]!);
  }

  /** The table's own column for one of the export's. Undefined if it left the column out. */
  columnFor(name: ExportColumn['name']): CatalogColumn | undefined {
    return this.columns[this.indexes.findIndex((index) => EXPORT_COLUMNS[index]!.name === name)];
  }

  sqlColumn(name: ExportColumn['name']): string | undefined {
    const column = this.columnFor(name);
    return column && this.dialect.quote(column.name);
  }

  rowsOf(table: Table): TextRow[] {
    const rows = textRowsOf(table, this.indexes);
    const json = this.columns.map(({ sqlType }) => /^jsonb?$/i.test(sqlType));
    if (!json.includes(true)) return rows;
    return rows.map((row) => row.map((cell, index) => (cell && json[index] ? storableJson(cell) : cell)));
  }
}

/** Whether the column's type would change text that is stored in it, as an integer column turns `007` into 7. */
function wouldAlter(wanted: ExportColumn, column: CatalogColumn): boolean {
  return wanted.type === 'text' && (column.type?.kind ?? 'text') !== 'text';
}

function storableJson(json: string): string {
  return json.replace(JSON_ESCAPE, (whole, refused?: string) =>
    !refused ? whole : refused === '0000' ? '␀' : '\uFFFD',
  );
}
