import { RowgateError } from '../data/errors.js';
import type { SqlDialect } from '../sql/dialect.js';
import { bigquery } from './bigquery/dialect.js';
import type { ConnectOptions, Database, LoadableDatabase } from './database.js';
import { duckdb } from './duckdb/dialect.js';
import { databricks, databricksHive, iomete } from './lakehouses/dialect.js';
import { postgres } from './postgres/dialect.js';
import { snowflake } from './snowflake/dialect.js';
import { spark } from './spark/dialect.js';
import { withoutSecrets } from './url.js';

interface Driver<Connection extends Database> {
  readonly url: RegExp;
  /** The URL's form, for messages. */
  readonly usage: string;
  /** Imports the driver's code only when it is called. */
  open(url: string, options: ConnectOptions): Promise<Connection>;
}

/** A kind of database. One without a driver can only be compiled for. */
interface DatabaseKind {
  readonly dialect: SqlDialect;
  readonly driver?:
    | (Driver<LoadableDatabase> & { readonly loadable: true })
    | (Driver<Database> & { readonly loadable: false });
}

const DATABASES: readonly DatabaseKind[] = [
  {
    dialect: duckdb,
    driver: {
      url: /^duckdb:/i,
      usage: 'duckdb:FILE',
      loadable: true,
      open: async (url, options) => (await import('./duckdb/driver.js')).openDuckdbUrl(url, options),
    },
  },
  {
    dialect: postgres,
    driver: {
      // A `password=` after the URL would become part of the database's name, and the server's error would show it.
      url: /^postgres(?:ql)?:\/\/(?!.*\s\w*password\s*=)/is,
      usage: 'postgres://USER@HOST/DATABASE',
      loadable: true,
      open: async (url, options) => (await import('./postgres/driver.js')).openPostgres(url, options),
    },
  },
  {
    dialect: spark,
    driver: {
      url: /^sc:/i,
      usage: 'sc://HOST:PORT',
      loadable: false,
      open: async (url, options) => (await import('./spark/driver.js')).openSpark(url, options),
    },
  },
  { dialect: snowflake },
  { dialect: bigquery },
  { dialect: databricks },
  { dialect: databricksHive },
  { dialect: iomete },
];

const DRIVERS = DATABASES.flatMap(({ driver }) => driver ?? []);

export const DIALECT_NAMES: readonly string[] = DATABASES.map(({ dialect }) => dialect.name);

/** @param name One of `DIALECT_NAMES`. */
export function dialectFor(name: string): SqlDialect {
  return DATABASES[DIALECT_NAMES.indexOf(name)]!.dialect;
}

export async function connect(url: string, options: ConnectOptions = {}): Promise<Database> {
  const driver = DRIVERS.find((each) => each.url.test(url));
  if (driver) return driver.open(url, options);
  throw new RowgateError(
    `Can't connect to ${withoutSecrets(url)}: it is not a database URL that rowgate knows. Use ${usageOf(DRIVERS)}.`,
  );
}

/** Connects in order to load rows. Throws for a URL of any other kind of database. */
export async function connectLoadable(url: string, options: ConnectOptions = {}): Promise<LoadableDatabase> {
  const drivers = DRIVERS.filter((each) => each.loadable);
  const driver = drivers.find((each) => each.url.test(url));
  if (driver) return driver.open(url, options);
  throw new RowgateError(`Can't write to ${withoutSecrets(url)}. Use ${usageOf(drivers)}, a file or a directory.`);
}

function usageOf(drivers: readonly Driver<Database>[]): string {
  const forms = drivers.map(({ usage }) => usage);
  return `${forms.slice(0, -1).join(', ')} or ${forms.at(-1)}`;
}
