import { RowgateError } from '../data/errors.js';
import type { SqlDialect } from '../sql/dialect.js';
import { bigqueryAdapter } from './bigquery/adapter.js';
import type { Adapter, ConnectOptions, Database } from './database.js';
import { databricksAdapter } from './databricks/adapter.js';
import { duckdbAdapter } from './duckdb/adapter.js';
import { iometeAdapter } from './iomete/adapter.js';
import { postgresAdapter } from './postgres/adapter.js';
import { snowflakeAdapter } from './snowflake/adapter.js';
import { sparkAdapter } from './spark/adapter.js';
import { withoutSecrets } from './url.js';

/** A URL goes to the first adapter that takes it. */
const ADAPTERS: readonly Adapter[] = [
  duckdbAdapter,
  postgresAdapter,
  bigqueryAdapter,
  databricksAdapter,
  iometeAdapter,
  sparkAdapter,
  snowflakeAdapter,
];

const DIALECTS = ADAPTERS.flatMap(({ dialects }) => dialects);

export const DIALECT_NAMES: readonly string[] = DIALECTS.map(({ name }) => name);

/** @param name One of `DIALECT_NAMES`. */
export function dialectFor(name: string): SqlDialect {
  return DIALECTS[DIALECT_NAMES.indexOf(name)]!;
}

/** The dialect of a dbt target's type. One that rowgate can't connect to is read as DuckDB is. */
export function dialectOfType(type: string): SqlDialect {
  return DIALECTS[DIALECT_NAMES.indexOf(type)] ?? duckdbAdapter.dialects[0];
}

/** dbt's name for the adapter of a database URL. */
export function typeOfUrl(url: string): string | undefined {
  return adapterOf(url)?.dialects[0].name;
}

export function schemaOfUrl(url: string): string | undefined {
  return adapterOf(url)?.schemaOf?.(url);
}

export function profileReader(type: string, refuse: (reason: string) => never): NonNullable<Adapter['profile']> {
  const readers = new Map(ADAPTERS.flatMap(({ dialects, profile }) => (profile ? [[dialects[0].name, profile]] : [])));
  return (
    readers.get(type) ??
    refuse(`rowgate can't connect to the type '${type}'. It knows ${[...readers.keys()].join(', ')}.`)
  );
}

export async function connect(url: string, options: ConnectOptions = {}): Promise<Database> {
  const adapter = adapterOf(url);
  if (adapter) return adapter.open(url, options);
  throw new RowgateError(
    `Can't connect to ${withoutSecrets(url)}: it is not a database URL that rowgate knows. Use ${urlForms()}.`,
  );
}

export function urlForms(): string {
  const forms = ADAPTERS.map(({ usage }) => usage);
  return `${forms.slice(0, -1).join(', ')} or ${forms.at(-1)}`;
}

function adapterOf(url: string): Adapter | undefined {
  return ADAPTERS.find((adapter) => adapter.url.test(url));
}
