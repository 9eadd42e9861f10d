import { messageOf, TestError } from '../../data/errors.js';
import { quoteText } from '../../databases/database.js';
import { type DuckdbDatabase, openDuckdb } from '../../databases/duckdb/driver.js';
import { IN_MEMORY } from '../../databases/duckdb/instances.js';

/** Below this, DuckDB can't sort or join at all. */
const MEMORY_PER_THREAD = 64 * 2 ** 20;

export interface SandboxOptions {
  readonly timezone: string;
  readonly memoryBytes: number;
  readonly spillFolder: string;
}

export function threadsWithin(memoryBytes: number, threads: number): number {
  return Math.max(1, Math.min(threads, Math.floor(memoryBytes / MEMORY_PER_THREAD)));
}

/** A private DuckDB that is as like PostgreSQL as its settings allow, and whose SQL reaches no file or host. */
export async function openSandbox({ timezone, memoryBytes, spillFolder }: SandboxOptions): Promise<DuckdbDatabase> {
  const settings = {
    memory_limit: `${Math.max(Math.floor(memoryBytes), MEMORY_PER_THREAD)}B`,
    // Until a query runs. A second thread would store the rows while this one spins, waiting for it.
    threads: '1',
    temp_directory: spillFolder,
    // The tables last for one run, so compressing them would cost more time than it saves.
    force_compression: 'uncompressed',
    enable_optimistic_write: 'false',
    autoload_known_extensions: 'false',
  };
  let database: DuckdbDatabase | undefined;
  try {
    database = await openDuckdb(IN_MEMORY, { settings, timezone });
    await database.execute(`
      SET TimeZone = ${quoteText(timezone)};
      SET integer_division = true;
      SET default_null_order = 'nulls_last_on_asc_first_on_desc';
      SET enable_external_access = false;
      SET allowed_configs = ['threads'];
      SET lock_configuration = true`);
    return database;
  } catch (error) {
    await database?.close();
    throw new TestError(`This test runs in DuckDB. ${messageOf(error)}`);
  }
}
