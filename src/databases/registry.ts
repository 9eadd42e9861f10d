import { RowgateError } from '../data/errors.js';
import type { SqlDialect } from '../sql/dialect.js';
import { bigquery } from './bigquery/dialect.js';
import type { ConnectOptions, Database, LoadableDatabase } from './database.js';
import { duckdb } from './duckdb/dialect.js';
import { databricks, databricksHive, iomete } from './lakehouses/dialect.js';
import { postgres } from './postgres/dialect.js';
import type { ProfileConnection, ProfileOutput } from './profile.js';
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
  /** Turns an output of dbt's profiles.yml, whose `type` is the dialect's name, into a connection. */
  readonly profile?: (output: ProfileOutput) => Promise<ProfileConnection>;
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
    profile: async (output) => (await import('./duckdb/profile.js')).duckdbProfile(output),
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
    profile: async (output) => (await import('./postgres/profile.js')).postgresProfile(output),
  },
  {
    dialect: spark,
    driver: {
      url: /^sc:/i,
      usage: 'sc://HOST:PORT',
      loadable: false,
      open: async (url, options) => (await import('./spark/driver.js')).openSpark(url, options),
    },
    profile: async (output) => (await import('./spark/profile.js')).sparkProfile(output),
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

/** The dialect's name for a database URL, which is also dbt's name for the adapter. */
export function typeOfUrl(url: string): string | undefined {
  return DATABASES.find(({ driver }) => driver?.url.test(url))?.dialect.name;
}

export function profileReader(type: string, refuse: (reason: string) => never): NonNullable<DatabaseKind['profile']> {
  const types = DATABASES.flatMap(({ dialect, profile }) => (profile ? dialect.name : []));
  const { profile } = DATABASES[DIALECT_NAMES.indexOf(type)] ?? {};
  return profile ?? refuse(`rowgate can't connect to the type '${type}'. It knows ${types.join(', ')}.`);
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
