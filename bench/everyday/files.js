// What a job reads: its table, which is generated once, and its rules.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { DATA, dataset } from '../datasets.js';

/** Writes the table in a format unless it is there, and gives its path. */
export async function tableFile({ name, columns, select }, format, rows) {
  const fileIn = (folder) => join(folder, `${name}.${format}`);
  const { directory } = await dataset(`everyday-${name}-${rows}-${format}`, async (folder) => {
    // A time with a zone is generated as ISO text, which DuckDB would respell.
    const casts = Object.entries(columns).map(
      ([column, type]) => `"${column}"::${type === 'timestamptz' ? 'varchar' : type} as "${column}"`,
    );
    const instance = await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' });
    const database = await instance.connect();
    await database.run(`create table generated as select ${casts} from (${select(rows)})`);
    await database.run(`copy generated to '${fileIn(folder)}' ${format === 'jsonl' ? '(format json)' : ''}`);
    database.closeSync();
    instance.closeSync();
    return {};
  });
  return fileIn(directory);
}

function dbtProperties({ table, tests, untyped }) {
  const columns = Object.entries(table.columns).map(([name, type]) => ({
    name,
    data_type: type === 'double' ? 'double precision' : type,
  }));
  const model = {
    name: table.name,
    columns: untyped ? undefined : columns,
    constraints: [{ type: 'primary_key', columns: ['id'] }],
    data_tests: tests.map(({ test, name, args, where }) => ({
      [test]: { name, arguments: args, config: where && { where } },
    })),
  };
  return { version: 2, models: [model] };
}

/** Writes the job's rules for rowgate, and gives their path. A schema's file is named after its table. */
export function rulesFile(job) {
  const path = join(DATA, `${job.table.name}.${job.schema ? 'json' : 'yml'}`);
  writeFileSync(path, JSON.stringify(job.schema ?? dbtProperties(job), null, 1));
  return path;
}
