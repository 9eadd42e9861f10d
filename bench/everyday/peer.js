// The job as someone who wants speed would write it for DuckDB: it loads only the columns that its tests name, and
// writes four columns for each failure, in any order.

function reader({ table, format, untyped }, input) {
  const columns = `{${Object.entries(table.columns).map(([name, type]) => `"${name}": '${type}'`)}}`;
  if (format === 'parquet') return `read_parquet('${input}')`;
  if (format === 'jsonl') return `read_json('${input}', format = 'newline_delimited', columns = ${columns})`;
  if (untyped) return `read_csv('${input}')`;
  return `read_csv('${input}', header = true, auto_detect = false, columns = ${columns})`;
}

function neededColumns({ table, tests, gate }) {
  const words = new Set(tests.flatMap(({ column, rows, query }) => (query ?? `${column} ${rows}`).split(/\W+/)));
  return Object.keys(table.columns).filter((name) => gate || name === 'id' || words.has(name));
}

function failures({ name, column, rows, query }) {
  const [id, attribute, value, source] = query
    ? ['null::bigint', 'null::varchar', 'failure', `(${query}) failure`]
    : ['id', `'${column}'`, column, `o ${rows}`];
  return `select ${id} as record_id, '${name}' as rule_name, ${attribute} as "attribute",
    ${value}::varchar as invalid_value from ${source}`;
}

export function peerStatements(job, { input, invalid, valid }) {
  const statements = [
    `set preserve_insertion_order = ${Boolean(job.gate)}`,
    `create table o as select ${neededColumns(job).map((name) => `"${name}"`)} from ${reader(job, input)}`,
    `create table invalid as ${job.tests.map(failures).join(' union all ')}`,
    `copy invalid to '${invalid}'`,
  ];
  if (!job.gate) return statements;
  const failsAny = job.tests.map(({ condition }) => `(${condition})`).join(' or ');
  return [...statements, `copy (from o where not coalesce(${failsAny}, false)) to '${valid}'`];
}
