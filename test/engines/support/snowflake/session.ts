import { randomUUID } from 'node:crypto';
import { type DuckDBConnection, DuckDBTypeId as Type } from '@duckdb/node-api';
import { Decimal } from '../../../../src/data/decimal.js';
import { quoteText } from '../../../../src/databases/database.js';
import { fromDuckdbName, toDuckdb, toDuckdbName } from './translate.js';

/** A result in the form of Snowflake's JSON protocol. */
export interface Result {
  readonly queryId: string;
  readonly rowtype: { name: string; type: string }[];
  readonly rowset: (string | null)[][];
}

const seconds = ({ micros }) => `${new Decimal(micros, 6)}000`;
const integer = { type: 'fixed', precision: 38, scale: 0, write: String };

const WIRE_TYPES = {
  [Type.BOOLEAN]: { type: 'boolean', write: (value) => (value ? '1' : '0') },
  ...Object.fromEntries([Type.TINYINT, Type.INTEGER, Type.BIGINT, Type.HUGEINT].map((id) => [id, integer])),
  [Type.DECIMAL]: { type: 'fixed', write: ({ value, scale }) => `${new Decimal(value, scale)}` },
  // Snowflake writes ten digits of a float.
  [Type.DOUBLE]: { type: 'real', write: (value) => `${Number(value.toPrecision(10))}`.replace('Infinity', 'inf') },
  [Type.DATE]: { type: 'date', write: ({ days }) => `${days}` },
  [Type.TIME]: { type: 'time', scale: 9, write: seconds },
  [Type.TIMESTAMP]: { type: 'timestamp_ntz', scale: 9, write: seconds },
  // The second number is the offset in minutes, plus 1440.
  [Type.TIMESTAMP_TZ]: { type: 'timestamp_tz', scale: 9, write: (value) => `${seconds(value)} 960` },
  [Type.BLOB]: { type: 'binary', write: ({ bytes }) => Buffer.from(bytes).toString('hex').toUpperCase() },
};

const TYPE_NAMES = {
  INTEGER: 'NUMBER(38,0)',
  BIGINT: 'NUMBER(38,0)',
  TIMESTAMP: 'TIMESTAMP_NTZ(9)',
  'TIMESTAMP WITH TIME ZONE': 'TIMESTAMP_TZ(9)',
};

/** The statements about the catalog, as queries of DuckDB's. `place` has the conditions on a dotted name's parts. */
const CATALOG: [RegExp, (place: string) => string][] = [
  [
    /^DESCRIBE TABLE (.*)/is,
    (place) => `select column_name as name, data_type as type, 'COLUMN' as kind, if(is_nullable, 'Y', 'N') as "null?",
      column_default as "default", if(list_contains(key, column_name), 'Y', 'N') as "primary key"
      from duckdb_columns() left join (select table_oid, constraint_column_names as key from duckdb_constraints()
        where constraint_type = 'PRIMARY KEY') using (table_oid) where ${place} order by column_index`,
  ],
  [
    /^SHOW PRIMARY KEYS IN TABLE (.*)/is,
    (place) => `select unnest(constraint_column_names) as column_name,
      generate_subscripts(constraint_column_names, 1) as key_sequence
      from duckdb_constraints() where constraint_type = 'PRIMARY KEY' and ${place} order by 1`,
  ],
  [
    /^SHOW OBJECTS IN SCHEMA (.*) STARTS WITH ('.*') LIMIT 1$/is,
    (place) => `select table_name as name, if(table_type = 'VIEW', 'VIEW', 'TABLE') as kind
      from (select *, table_schema as schema_name from information_schema.tables)
      where ${place}`,
  ],
  [
    /^SHOW SCHEMAS IN DATABASE (.*) STARTS WITH ('.*') LIMIT 1$/is,
    () => 'select schema_name as name from duckdb_schemas()',
  ],
];

/** One session's statements, run in DuckDB. */
export class Session {
  /** The queries that RESULT_SCAN can read again. */
  private readonly queries = new Map<string, { sql: string; width: number }>();
  private inTransaction = false;

  constructor(readonly connection: DuckDBConnection) {}

  async run(sql: string): Promise<Result> {
    const queryId = randomUUID();
    for (const [statement, query] of CATALOG) {
      const [, name, start] = statement.exec(sql) ?? [];
      if (!name) continue;
      const { rowtype, rowset } = await this.readCatalog(query(conditionsOn(name, !start)), sql);
      if (!start) return { queryId, rowtype, rowset };
      const [[text]] = (await this.read(toDuckdb(`SELECT ${start}`))).rowset;
      const listed = rowset.filter(([each]) => each.startsWith(text)).sort(([a], [b]) => (a < b ? -1 : 1));
      return { queryId, rowtype, rowset: listed.slice(0, 1) };
    }
    if (/^ALTER SESSION SET /i.test(sql)) return { queryId, rowtype: [], rowset: [] };
    if (this.inTransaction && /^\s*(?:CREATE|DROP|ALTER)/i.test(sql)) await this.run('COMMIT');
    const whole = sql.replace(/^(.*)TABLE\(RESULT_SCAN\('(.*)'\)\)/s, (_, select, id) => {
      const { sql: query, width } = this.queries.get(id);
      const names = Array.from({ length: width }, (_, index) => `column${index + 1}`);
      return `${select.replaceAll('$', 'column')}(${query}) AS scanned(${names})`;
    });
    const { rowtype, rowset } = await this.read(toDuckdb(whole));
    if (/^(?:BEGIN|COMMIT|ROLLBACK)/i.test(sql)) this.inTransaction = /^B/i.test(sql);
    this.queries.set(queryId, { sql, width: rowtype.length });
    return { queryId, rowset, rowtype: rowtype.map((column) => ({ ...column, name: fromDuckdbName(column.name) })) };
  }

  private async readCatalog(query: string, asked: string) {
    const { rowtype, rowset } = await this.read(query);
    if (rowset.length === 0 && /^DESCRIBE/i.test(asked))
      throw new Error(`Table '${asked.slice('DESCRIBE TABLE '.length)}' does not exist or not authorized.`);
    const shown = (cell, index) =>
      index === 0 ? fromDuckdbName(cell) : (TYPE_NAMES[cell] ?? cell?.replace(/^DECIMAL/, 'NUMBER') ?? null);
    return { rowtype, rowset: rowset.map((row) => row.map(shown)) };
  }

  private async read(sql: string) {
    const result = await this.connection.runAndReadAll(sql);
    const types = result.columnTypes().map((type) => ({
      ...{ type: 'text', write: String, precision: type.width, scale: type.scale },
      ...WIRE_TYPES[type.typeId],
    }));
    return {
      rowtype: result.columnNames().map((name, index) => ({ name, ...types[index] })),
      rowset: result.getRows().map((row) => row.map((cell, at) => (cell === null ? null : types[at].write(cell)))),
    };
  }
}

function conditionsOn(dotted: string, isTable: boolean): string {
  const parts = [...dotted.matchAll(/"((?:[^"]|"")*)"|\w+/g)].map(([plain, quoted]) =>
    quoteText(toDuckdbName(quoted?.replaceAll('""', '"') ?? plain.toUpperCase()).toUpperCase()),
  );
  const schema = `upper(schema_name) = upper(${parts.at(isTable ? -2 : -1)})`;
  return isTable ? `${schema} and upper(table_name) = upper(${parts.at(-1)})` : schema;
}
