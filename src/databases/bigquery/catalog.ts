import { qualify, qualifySchema } from '../../sql/qualify.js';
import { type DatabaseCatalog, relationColumns, type TableName } from '../database.js';
import { type Api, isRefusal } from './api.js';
import { bigquery } from './dialect.js';
import { columnOf, type Field, sqlTypeOf } from './fields.js';
import type { Jobs } from './jobs.js';
import type { BigQueryTarget } from './url.js';

interface TableResource {
  readonly type: string;
  readonly location: string;
  readonly schema?: { readonly fields?: readonly Field[] };
  readonly tableConstraints?: { readonly primaryKey?: { readonly columns: string[] } };
}

const LONGEST_NAME_BYTES = 1024;

/** Asks the API, which is free. Each query of INFORMATION_SCHEMA is a job, and is billed. */
export function bigqueryCatalog(api: Api, jobs: Jobs, target: BigQueryTarget): DatabaseCatalog {
  /** By default, where the first table that was looked at is. No statement can span two locations. */
  let { location } = target;

  const find = <Resource>(project: string, path: readonly string[]): Promise<Resource | undefined> =>
    api<Resource>({ project, path }).catch((error: unknown) =>
      isRefusal(error, 404) ? undefined : Promise.reject(error),
    );

  const findTable = async ({ catalog, schema, name }: TableName): Promise<TableResource | undefined> => {
    const table = await find<TableResource>(catalog, ['datasets', schema, 'tables', name]);
    location ??= table?.location;
    return table;
  };

  return {
    async current() {
      return { catalog: target.project, schema: target.dataset };
    },

    /** A query's result has no sizes, as in NUMERIC(9, 2), and the columns that are kept for a view may be out of date. */
    async readableColumns(database, table) {
      const found = await findTable(table);
      const fields = found?.type === 'TABLE' ? found.schema?.fields : undefined;
      return fields?.map(columnOf) ?? relationColumns(database, qualify(table, table.name, bigquery));
    },

    async describeTable(_, table) {
      return ((await findTable(table))?.schema?.fields ?? []).map((field) => ({
        ...columnOf(field),
        sqlType: sqlTypeOf(field),
        needsValue: field.mode === 'REQUIRED' && field.defaultValueExpression === undefined,
      }));
    },

    async primaryKey(_, table) {
      return (await findTable(table))?.tableConstraints?.primaryKey?.columns ?? [];
    },

    async relationKind(_, table) {
      const found = await findTable(table);
      return found && (found.type === 'VIEW' ? 'view' : 'table');
    },

    /** A dataset is created where its job runs, which by default would be the US. */
    async ensureSchema(_, name) {
      if (await find(name.catalog, ['datasets', name.schema])) return;
      await jobs.run(`CREATE SCHEMA IF NOT EXISTS ${qualifySchema(name, bigquery)}`, location);
    },

    nameProblem(name, of) {
      if (of === 'column') return undefined;
      if (Buffer.byteLength(name) > LONGEST_NAME_BYTES)
        return `is too long: BigQuery takes ${LONGEST_NAME_BYTES} bytes`;
      if (of === 'schema')
        return /^\w+$/.test(name) ? undefined : "can't be a BigQuery dataset's, which has only A to Z, digits and _";
      if (/^[\p{L}\p{M}\p{N}\p{Pc}\p{Pd}\p{Zs}]+$/u.test(name)) return undefined;
      return "can't be a BigQuery table's, which has only letters, digits, spaces, - and _";
    },
  };
}
