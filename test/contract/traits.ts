/** What the contract's own SQL must say differently in each database. */
const STANDARD = {
  /** The constraint, given its quoted columns. Undefined where a table has none. */
  primaryKey: (columns) => `primary key (${columns})`,
  /** A column's type, where it says more than the name that a cast takes. */
  columnType: () => undefined,
  /** A decimal in a query's result has its column's places. */
  queriesKeepScale: true,
  /** A script goes as one statement, and must if it has a transaction. */
  takesScripts: false,
  /** The type that a user would give ADDITIONAL_ATTRIBUTES, and how to read the text at its key `a`. */
  json: { type: 'json', read: (column) => `${column} ->> 'a'` },
  /** What follows FROM to give more rows than a test could wait for, with a number called `id`. */
  endless: 'range(1000000000000) as numbers(id)',
};

const SPARK = {
  primaryKey: undefined,
  json: { type: 'string', read: (column) => `get_json_object(${column}, '$.a')` },
};

const TRAITS = {
  postgres: {
    json: { ...STANDARD.json, type: 'jsonb' },
    endless: '(select generate_series(1, 1e12) as id) as numbers',
  },

  spark: SPARK,
  databricks: SPARK,
  'databricks-hive': SPARK,
  iomete: SPARK,

  bigquery: {
    queriesKeepScale: false,
    takesScripts: true,
    columnType: ({ kind, precision, scale }) =>
      kind === 'decimal' && precision
        ? `${scale > 9 || precision - scale > 29 ? 'BIG' : ''}NUMERIC(${precision}, ${scale})`
        : undefined,
    primaryKey: (columns) => `primary key (${columns}) not enforced`,
    json: { type: 'json', read: (column) => `json_value(${column}, '$.a')` },
    endless: `(select a + b + c as id from ${[...'abc'].map((name) => `unnest(generate_array(1, 10000)) as ${name}`)}) as numbers`,
  },

  snowflake: {
    json: { type: 'variant', read: (column) => `${column}:a::string` },
    endless: '(select seq8() as id from table(generator(rowcount => 1000000000000))) as numbers',
  },
};

export const traitsOf = (dialect) => ({ ...STANDARD, ...TRAITS[dialect] });
