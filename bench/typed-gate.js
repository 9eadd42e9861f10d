// The gate with --typed, against the same gate without it.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { OUT, rowgate } from './contenders.js';
import { DATA } from './datasets.js';
import { rulesFile, tableFile } from './everyday/files.js';
import { FURTHER_JOBS } from './everyday/further-jobs.js';
import { JOBS } from './everyday/jobs.js';

const ROWS = 1_000_000;

async function contenders(job, cores, rows) {
  const { table, format = 'csv' } = job;
  const input = `${table.name}=${await tableFile(table, format, rows)}`;
  const valid = join(DATA, `valid.${format}`);
  const before = () => {
    for (const path of [OUT, valid]) rmSync(path, { force: true });
  };
  const gate = (name, ...more) => {
    const flags = ['--export', OUT, '--valid', valid, '--allow-partial', ...more];
    return rowgate([input], rulesFile(job), cores, { name, flags, before });
  };
  return [gate('rowgate'), gate('rowgate --typed', '--typed')];
}

export const TYPED_GATE_CASES = ['taxi-plain', 'taxi-parquet', 'payments', 'readings'].map((name) => ({
  name: `typed-${name}`,
  group: 'typed',
  cores: [1, 2],
  async prepare(cores, rows = ROWS) {
    const job = [...JOBS, ...FURTHER_JOBS].find((each) => each.name === name);
    return { contenders: await contenders(job, cores, rows) };
  },
}));
