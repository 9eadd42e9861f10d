import type { SqlDialect } from './dialect.js';

/** Without a catalog, the connection's own is meant. */
export interface SchemaPath {
  readonly catalog?: string | undefined;
  readonly schema: string;
}

export function qualifySchema({ catalog, schema }: SchemaPath, dialect: SqlDialect): string {
  return `${catalog === undefined ? '' : `${dialect.quote(catalog)}.`}${dialect.quote(schema)}`;
}

export function qualify(place: SchemaPath, name: string, dialect: SqlDialect): string {
  return `${qualifySchema(place, dialect)}.${dialect.quote(name)}`;
}
