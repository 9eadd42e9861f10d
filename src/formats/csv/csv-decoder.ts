import type { Batch, Column } from '../../data/batch.js';
import { matchColumn } from '../../data/column-names.js';
import type { Decoder } from '../input.js';
import { Arena } from './arena.js';
import { type CsvSpec, isScannable } from './dialect.js';
import { RecordTable } from './record-table.js';
import { ScannedColumn } from './scanned-column.js';
import { suspicionFinder } from './suspicions.js';

export async function createCsvDecoder(spec: CsvSpec): Promise<Decoder> {
  const readColumns = isScannable(spec.dialect) ? scanColumns : (await import('./general-reader.js')).readWithCsvParse;
  const table = new RecordTable(spec);
  const suspicions = suspicionFinder(table);
  const places = new Map<string, number | undefined>(spec.names.map((name, index) => [name, index]));
  const placeOf = (name: string): number | undefined => {
    if (!places.has(name)) places.set(name, matchColumn(name, spec.names)[0]);
    return places.get(name);
  };
  return {
    decode(block): Batch {
      table.load(block);
      const columnAt = readColumns(table);
      const columns = new Map<number, Column>();
      return {
        length: table.length,
        malformed: table.malformed,
        lineCount: table.lineCount,
        skippedLines: table.skippedLines,
        columnNames: () => spec.names,
        column(name): Column | undefined {
          const place = placeOf(name);
          if (place === undefined) return undefined;
          if (!columns.has(place)) columns.set(place, columnAt(place));
          return columns.get(place);
        },
        suspicions,
        line: (row) => table.line(row),
        raw: (row) => table.raw(row),
      };
    },
  };
}

function scanColumns(table: RecordTable): (index: number) => Column {
  const arena = new Arena(table.workspace, table.end, table.length, table.spec.names.length);
  return (index) => new ScannedColumn(table, arena, index);
}
