import type { Table } from 'apache-arrow';
import { matchColumn } from '../../data/column-names.js';
import { RowgateError } from '../../data/errors.js';
import { EXPORT_COLUMNS, type ExportColumn } from '../../data/invalid-row.js';
import { parseDataType } from '../../data/type-names.js';
import type { TextRow } from '../../data/value.js';
import type { CatalogColumn } from '../../databases/database.js';
import { quoteName } from '../../databases/database.js';
import { textRowsOf } from '../../formats/columnar/read-columns.js';

const SQL_TYPES = { text: 'text', instant: 'timestamptz', integer: 'integer', bigint: 'bigint' };
/** An escaped backslash, a surrogate pair, or what `jsonb` refuses: NUL and a lone surrogate. */
const JSON_ESCAPE = /\\\\|\\ud[89ab]..\\ud[c-f]..|\\u(0000|d[89a-f]..)/gi;

export const STANDARD_COLUMNS: readonly CatalogColumn[] = EXPORT_COLUMNS.map(({ name, type }) => ({
  name,
  sqlType: SQL_TYPES[type],
  needsValue: false,
}));

export function columnDefinitions(columns: readonly CatalogColumn[]): string {
  return columns.map(({ name, sqlType }) => `${quoteName(name)} ${sqlType}`).join(', ');
}

/** Maps the export's columns to those of a database table, which the user may have created. */
export class ExportLayout {
  readonly columns: CatalogColumn[] = [];
  private readonly indexes: number[] = [];

  /** Refuses a table that could not take every row unaltered. */
  constructor(existing: readonly CatalogColumn[], place: string) {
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
    );
  }

  get names(): string[] {
    return this.columns.map(({ name }) => name);
  }

  /** The table's own column for one of the export's. Undefined if it left the column out. */
  columnFor(name: ExportColumn['name']): CatalogColumn | undefined {
    return this.columns[this.indexes.findIndex((index) => EXPORT_COLUMNS[index]!.name === name)];
  }

  sqlColumn(name: ExportColumn['name']): string | undefined {
    const column = this.columnFor(name);
    return column && quoteName(column.name);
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
  return wanted.type === 'text' && (parseDataType(column.sqlType)?.kind ?? 'text') !== 'text';
}

function storableJson(json: string): string {
  return json.replace(JSON_ESCAPE, (whole, refused?: string) =>
    !refused ? whole : refused === '0000' ? '␀' : '\uFFFD',
  );
}
