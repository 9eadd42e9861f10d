import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DuckDBInstance } from '@duckdb/node-api';
import { messageOf } from '../../data/errors.js';
import { importDriver } from '../database.js';

export type Driver = typeof import('@duckdb/node-api');

export type Bindings = typeof import('@duckdb/node-bindings');

const PACKAGE = '@duckdb/node-api';
const BINDINGS = '@duckdb/node-bindings';

/** The version of the driver's JavaScript that is in the command's bundle. The library has none. */
declare const BUNDLED_DUCKDB: string | undefined;

let loading: Promise<Driver> | undefined;

/** `import` would first parse each of the package's CommonJS files for its exports, which doubles the time to load it. */
export function loadDuckdb(): Promise<Driver> {
  loading ??= importDriver(
    'DuckDB',
    PACKAGE,
    async () => (await bundledDriver()) ?? createRequire(import.meta.url)(PACKAGE),
  );
  return loading;
}

/** Saves reading some 190 files, if the same version is installed. */
async function bundledDriver(): Promise<Driver | undefined> {
  if (typeof BUNDLED_DUCKDB !== 'string') return undefined;
  const versionOf = (name: string): string => createRequire(import.meta.url)(`${name}/package.json`).version;
  try {
    const isSame = [PACKAGE, BINDINGS].every((name) => versionOf(name) === BUNDLED_DUCKDB);
    return isSame ? await import('@duckdb/node-api') : undefined;
  } catch {
    return undefined;
  }
}

/** The driver's own binding of DuckDB's C API. */
export function loadBindings(): Promise<Bindings> {
  return importDriver('DuckDB', PACKAGE, async () =>
    createRequire(createRequire(import.meta.url).resolve(PACKAGE))(BINDINGS),
  );
}

export const IN_MEMORY = ':memory:';
const LOCK_WAIT_MS = 15_000;

export interface InstanceOptions {
  readonly readOnly?: boolean | undefined;
  /** DuckDB's own, such as `memory_limit` and `threads`. */
  readonly settings?: Readonly<Record<string, string>> | undefined;
}

export interface InstanceLease {
  readonly instance: DuckDBInstance;
  release(): void;
}

interface SharedInstance {
  readonly instance: Promise<DuckDBInstance>;
  readonly readOnly: boolean;
  users: number;
}

/** DuckDB's file lock is per process, so two instances on one file would overwrite each other unnoticed. */
const openFiles = new Map<string, SharedInstance>();

export async function leaseInstance(path: string, options: InstanceOptions): Promise<InstanceLease> {
  if (path === IN_MEMORY) {
    const instance = await createInstance(path, { settings: options.settings });
    return { instance, release: () => instance.closeSync() };
  }
  const readOnly = options.readOnly ?? false;
  const file = locate(path, readOnly);
  const shared = openFiles.get(file) ?? { instance: createInstance(file, options), readOnly, users: 0 };
  if (shared.readOnly && !readOnly) throw new Error('this process already has it open for reading only');
  openFiles.set(file, shared);
  shared.users++;
  const instance = await shared.instance.catch((error: unknown) => {
    if (openFiles.get(file) === shared) openFiles.delete(file);
    throw error;
  });
  const release = (): void => {
    if (--shared.users > 0) return;
    openFiles.delete(file);
    instance.closeSync();
  };
  return { instance, release };
}

function locate(path: string, readOnly: boolean): string {
  if (existsSync(path)) return realpathSync(path);
  if (readOnly) throw new Error('there is no such file');
  const folder = dirname(resolve(path));
  mkdirSync(folder, { recursive: true });
  return join(realpathSync(folder), basename(path));
}

async function createInstance(path: string, { readOnly, settings }: InstanceOptions): Promise<DuckDBInstance> {
  const native = await loadBindings();
  const access = { access_mode: readOnly ? 'READ_ONLY' : 'READ_WRITE' };
  const config = native.create_config();
  for (const [name, value] of Object.entries({ autoinstall_known_extensions: 'false', ...access, ...settings }))
    native.set_config(config, name, value);
  const deadline = Date.now() + LOCK_WAIT_MS;
  for (;;) {
    try {
      // DuckDB opens on another thread, while this one loads the rest of the driver.
      const [database, driver] = await Promise.all([native.open(path, config), loadDuckdb()]);
      return new driver.DuckDBInstance(database);
    } catch (error) {
      if (!messageOf(error).includes('Could not set lock')) throw error;
      if (readOnly || Date.now() > deadline) {
        throw new Error(`another process has it open. Close it there, and run again. ${messageOf(error)}`);
      }
      await sleep(50 + Math.random() * 100);
    }
  }
}
