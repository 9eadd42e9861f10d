import { createRequire } from 'node:module';

// It loads in half the time that `import` takes.
const { DuckDBInstance } = createRequire(import.meta.url)('@duckdb/node-api');

export async function connect(path, threads) {
  const instance = await DuckDBInstance.create(path, { threads, autoinstall_known_extensions: 'false' });
  return instance.connect();
}

/** Runs the `load` statements, which make the table `o`, writes every failing row to `out`, and prints the counts. */
export async function runJob({ load, recordId, tests, out, threads }) {
  const db = await connect(':memory:', threads);
  const failingRows = tests.map(
    ([name, column, filter]) => `select ${recordId} as record_id,
      '${name}' as rule_name, '${column}' as "attribute", ${column}::varchar as invalid_value from o ${filter}`,
  );
  await db.run('set preserve_insertion_order = false');
  for (const statement of load) await db.run(statement);
  await db.run(`create table invalid as ${failingRows.join(' union all ')}`);
  await db.run(`copy invalid to '${out}'`);
  await printCounts(db);
}

export async function printCounts(db) {
  const counts = await db.runAndReadAll('select rule_name, count(*)::integer from invalid group by 1 order by 1');
  console.log(JSON.stringify(Object.fromEntries(counts.getRows())));
}
