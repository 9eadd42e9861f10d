import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { peer, rowgate } from '../contenders.js';
import { DATA } from '../datasets.js';
import { rulesFile, tableFile } from './files.js';
import { FURTHER_JOBS } from './further-jobs.js';
import { JOBS } from './jobs.js';
import { peerStatements } from './peer.js';

const ROWS = 1_000_000;

/** Counts as the peer does: failing records for a test of records, and the query's rows for any other. */
function countsLikePeer(tests, stdout) {
  const queries = new Set(tests.filter(({ query }) => query).map(({ name }) => name));
  const count = (result) => (queries.has(result.name) ? result.failures : result.failed_records);
  return Object.fromEntries(JSON.parse(stdout).results.map((result) => [result.name, count(result)]));
}

async function contenders(job, cores, rows) {
  const { table, tests, gate, format = 'csv', exportFormat = 'csv' } = job;
  const input = await tableFile(table, format, rows);
  const invalid = join(DATA, `invalid.${exportFormat}`);
  const valid = join(DATA, `valid.${format}`);
  const before = () => {
    for (const path of [invalid, valid]) rmSync(path, { force: true });
  };
  const statements = peerStatements(job, { input, invalid, valid });
  const flags = ['--export', invalid, ...(gate ? ['--valid', valid, '--allow-partial'] : [])];
  const counts = (stdout) => countsLikePeer(tests, stdout);
  return [
    peer('DuckDB', ['bench/peers/duckdb-statements.js', cores, ...statements], { before }),
    rowgate([`${table.name}=${input}`], rulesFile(job), cores, { flags, before, counts }),
  ];
}

/** A case for each job. The jobs of one set share a geometric mean. */
const casesOf = (set, jobs) =>
  jobs.map((job) => ({
    name: job.name,
    group: 'everyday',
    averagedIn: set,
    cores: [1, 2],
    runs: 3,
    prepare: async (cores, rows = ROWS) => ({ contenders: await contenders(job, cores, rows) }),
  }));

export const EVERYDAY_CASES = [...casesOf('everyday', JOBS), ...casesOf('further', FURTHER_JOBS)];
