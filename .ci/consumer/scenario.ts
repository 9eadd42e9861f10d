// What a service does with the installed package. It reaches each package that the library loads lazily.
import assert from 'node:assert/strict';
import { createReadStream, readFileSync, writeFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { Table } from 'apache-arrow';
import {
  defineRules,
  gateRecords,
  loadRules,
  notNull,
  RowgateError,
  type RunOptions,
  readRecords,
  runTests,
  validate,
} from 'rowgate';
import { from, lastValueFrom, Observable, toArray } from 'rxjs';

async function negativeTotals(options: RunOptions): Promise<unknown> {
  const { summary } = await runTests({ rules: 'rowgate.yml', ...options });
  const others = summary.results.filter(({ name, status }) => name !== 'not_negative' && status !== 'pass');
  assert.equal(JSON.stringify(others), '[]');
  return summary.results.find(({ name }) => name === 'not_negative')?.failures;
}

async function onTwoThreads(options: RunOptions): Promise<void> {
  writeFileSync('checked-by-workers', '');
  assert.equal(await negativeTotals({ ...options, threads: 2 }), 200);
  assert.match(readFileSync('checked-by-workers', 'utf8'), /^[1-9]/m, `No worker checked ${options.inputs}`);
}

/** @param sqlOutcome The status and message of a SQL test, which needs the optional DuckDB. */
export async function scenario(sqlOutcome: RegExp): Promise<void> {
  const tables: unknown[] = [];
  const rules = defineRules({ table: 'users', tests: [notNull('email')] });
  const check = validate(rules, { export: (table) => void tables.push(table) });
  const rows = check(from([{ email: 'a@example.com' }, { email: null }]));
  assert.ok(rows instanceof Observable);
  assert.equal((await lastValueFrom(rows.pipe(toArray()))).length, 1);
  assert.ok(tables[0] instanceof Table);

  // Enough for the precheck, from a stream of Node's own, whose promises are another realm's under Jest.
  const users = Readable.from(Array.from({ length: 600 }, (_, id) => ({ email: id % 100 ? 'a@example.com' : null })));
  let heldBack = 0;
  for await (const { valid } of gateRecords(rules, users)) if (!valid) heldBack++;
  assert.equal(heldBack, 6);

  const suite = await loadRules('rowgate.yml');
  const verdicts: boolean[] = [];
  for await (const { valid } of gateRecords(suite, readRecords(createReadStream('wide.csv')))) verdicts.push(valid);
  assert.deepEqual(verdicts, [false, true]);

  await onTwoThreads({ inputs: ['orders.csv'], blockSize: 8192, export: 'invalid.parquet' });
  await onTwoThreads({ inputs: ['orders=*ders.parquet'], export: 'invalid.arrow' });
  assert.equal(await negativeTotals({ inputs: ['orders=-'], stdin: createReadStream('wide.csv') }), 1);
  assert.equal(await negativeTotals({ inputs: ['orders=wide.csv'], invalid: 'held.xlsx' }), 1);
  assert.equal(await negativeTotals({ inputs: ['orders=held.xlsx'] }), 1);

  const error: unknown = await negativeTotals({ inputs: ['orders.csv'], limits: { columns: 1 } }).catch(
    (cause) => cause,
  );
  assert.ok(error instanceof RowgateError);
  assert.match(
    `${error.code} ${error.file}:${error.line} ${error.message}`,
    /^INPUT_TOO_LARGE orders.csv:1 .*`limits.columns`/,
  );

  const { summary } = await runTests({ rules: 'shop', inputs: ['shop'] });
  const result = summary.results.find(({ name }) => name === 'revenue_reconciles');
  assert.match(`${result?.status}: ${result?.message}`, sqlOutcome);
}
