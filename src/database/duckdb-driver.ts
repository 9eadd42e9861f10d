import { createRequire } from 'node:module';
import { importDriver } from './import-driver.js';

export type Driver = typeof import('@duckdb/node-api');

const PACKAGE = '@duckdb/node-api';

/** `import` would first parse each of the package's CommonJS files for its exports, which doubles the time to load it. */
export function loadDuckdb(): Promise<Driver> {
  return importDriver('DuckDB', PACKAGE, async () => createRequire(import.meta.url)(PACKAGE));
}
