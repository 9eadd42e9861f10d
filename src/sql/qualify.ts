import type { Quoting } from '../rules/suite.js';
import type { SqlDialect } from './dialect.js';

/** Without a catalog, the connection's own is meant. */
export interface SchemaPath {
  readonly catalog?: string | undefined;
  readonly schema: string;
}

/** The place that a user names, as the database spells it. */
export function storedPlace({ catalog, schema }: SchemaPath, dialect: SqlDialect, quoting: Quoting = {}): SchemaPath {
  return {
    catalog: catalog && dialect.storedName(catalog, quoting.database),
    schema: dialect.storedName(schema, quoting.schema),
  };
}

export function qualifySchema({ catalog, schema }: SchemaPath, dialect: SqlDialect): string {
  return `${catalog === undefined ? '' : `${dialect.quote(catalog)}.`}${dialect.quote(schema)}`;
}

export function qualify(place: SchemaPath, name: string, dialect: SqlDialect): string {
  return `${qualifySchema(place, dialect)}.${dialect.quote(name)}`;
}
