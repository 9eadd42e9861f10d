import { messageOf, TestError } from '../../data/errors.js';
import { quoteText } from '../../databases/database.js';
import { type DuckdbDatabase, openDuckdb } from '../../databases/duckdb/driver.js';
import { IN_MEMORY } from '../../databases/duckdb/instances.js';

/** Below this, DuckDB can't sort or join at all. */
const MEMORY_PER_THREAD = 64 * 2 ** 20;

export interface SandboxOptions {
  readonly timezone: string;
  readonly memoryBytes: number;
  readonly threads: number;
  readonly spillFolder: string;
}

/** A private DuckDB that is as like PostgreSQL as its settings allow, and whose SQL reaches no file or host. */
export async function openSandbox({
  timezone,
  memoryBytes,
  threads,
  spillFolder,
}: SandboxOptions): Promise<DuckdbDatabase> {
  const memory = Math.max(Math.floor(memoryBytes), MEMORY_PER_THREAD);
  const settings = {
    memory_limit: `${memory}B`,
    threads: `${Math.min(threads, Math.floor(memory / MEMORY_PER_THREAD))}`,
    temp_directory: spillFolder,
    // The tables last for one run, so compressing them would cost more time than it saves.
    force_compression: 'uncompressed',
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
      SET lock_configuration = true`);
    return database;
  } catch (error) {
    await database?.close();
    throw new TestError(`This test runs in DuckDB. ${messageOf(error)}`);
  }
}
