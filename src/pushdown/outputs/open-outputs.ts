import type { RunIdentity } from '../../data/invalid-row.js';
import type { ExportDestination, ExportOptions } from '../../export/destination.js';
import type { SourceDatabase } from '../source.js';
import type { SourceTables } from '../source-tables.js';
import { fetchedExport, fetchedStore } from './fetched.js';
import { openExportInSource, openStoreInSource } from './in-source.js';
import type { ExportOutput, StoreOutput } from './output.js';

/** Where to write the export and the stored failures. `true` means the source database itself. */
export interface Destinations {
  readonly export: ExportDestination | true | undefined;
  readonly exportOptions: ExportOptions;
  readonly store: string | true | undefined;
}

export async function openExportOutput(
  source: SourceDatabase,
  tables: SourceTables,
  { export: destination, exportOptions }: Destinations,
  identity: RunIdentity,
): Promise<ExportOutput | undefined> {
  if (destination === undefined) return undefined;
  // A table that can't be read was not tested, so `replace` leaves its earlier rows.
  const options = { ...exportOptions, tables: exportOptions.tables.filter((name) => !tables.missing.has(name)) };
  if (destination === true) return openExportInSource(source, tables, options, identity);
  const { openExport } = await import('../../export/open-export.js');
  return fetchedExport(source, await openExport(destination, options), identity);
}

export async function openStoreOutput(
  source: SourceDatabase,
  tables: SourceTables,
  { store, exportOptions }: Destinations,
): Promise<StoreOutput | undefined> {
  if (store === undefined) return undefined;
  if (store === true) return openStoreInSource(source, tables);
  const { openStore } = await import('../../export/open-store.js');
  return fetchedStore(source, await openStore(store, exportOptions), tables.compilation);
}
