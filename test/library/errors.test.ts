import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { parquetWriteBuffer } from 'hyparquet-writer';
import jsTokens from 'js-tokens';
import { lastValueFrom, of } from 'rxjs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { defineRules, RowgateError, relationships, runTests, validate } from '../../dist/library/index.js';
import { optionsByFlag, withOptionNames } from '../../scripts/option-names.js';
import { testCommand } from '../../src/cli/test-command.js';
import { RUN_OPTIONS } from '../../src/run/options.js';
import { refuseBadSettings } from '../../src/run/refuse-options.js';
import { scratch } from '../support/cli.js';

const RULES = 'models: [{ name: t, columns: [{ name: id, data_type: integer, data_tests: [not_null] }] }]';

function run(name, content, options = () => ({}), rules = RULES) {
  const { path } = scratch({ 'rowgate.yml': rules, ...(content !== undefined && { [name]: content }) });
  const outcome = runTests({ rules: path('rowgate.yml'), inputs: [`t=${path(name)}`], ...options(path) });
  return {
    path,
    outcome,
    failure: outcome.catch((error) => error),
  };
}

const textsIn = (folder, extension) =>
  readdirSync(folder, { recursive: true })
    .filter((path) => path.endsWith(extension))
    .map((path) => [path, readFileSync(join(folder, path), 'utf8')]);

describe('codes', () => {
  const limits = (given) => () => ({ limits: given });
  const GOOD = 'id\n1\n';

  test.each([
    ['t.csv', Buffer.from('id\n1\n\xff\n', 'latin1'), undefined, { code: 'INPUT_INVALID', line: 3 }],
    ['t.csv', '', undefined, { code: 'INPUT_INVALID' }],
    ['t.csv', 'id,id\n1,2\n', undefined, { code: 'INPUT_INVALID' }],
    ['t.csv.gz', gzipSync(GOOD).subarray(0, 15), undefined, { code: 'INPUT_INVALID' }],
    ['t.json', '[\n{"id":1},\n{"id":', undefined, { code: 'INPUT_INVALID', line: 3 }],
    ['t.parquet', 'PAR1 and no more', undefined, { code: 'INPUT_INVALID' }],
    ['t.csv', `${GOOD}${'9'.repeat(99)}\n`, limits({ recordBytes: 50 }), { code: 'INPUT_TOO_LARGE', line: 3 }],
    ['t.csv', 'id,a,b\n1,2,3\n', limits({ columns: 2 }), { code: 'INPUT_TOO_LARGE', line: 1 }],
    ['t.jsonl', '{"id":1}\n{"id":[[[1]]]}\n', limits({ jsonDepth: 2 }), { code: 'INPUT_TOO_LARGE', line: 2 }],
  ])("%#: %s is the sender's fault", async (name, content, options, fields) => {
    const { path, failure } = run(name, content, options);
    expect(await failure).toBeInstanceOf(RowgateError);
    expect(await failure).toMatchObject({ ...fields, file: path(name) });
  });

  test("a gate's input without a tested column is the sender's fault, and a test that can't run is not", async () => {
    const gate = (path) => ({ valid: path('valid.csv') });
    const two = RULES.replace('columns: [', 'columns: [{ name: a }, ');
    expect(await run('t.csv', 'a\n1\n', gate, two).failure).toMatchObject({ code: 'INPUT_INVALID', table: 't' });
    const broken = RULES.replace('not_null', '{ not_null: { where: "nowhere > 1" } }');
    expect(await run('t.csv', GOOD, gate, broken).failure).toMatchObject({ code: 'RULES_INVALID' });
  });

  test.each([
    ['OPTIONS_INVALID', () => ({ thraeds: 1 })],
    ['OPTIONS_INVALID', () => ({ reading: { quote: 'ab' } })],
    ['OPTIONS_INVALID', () => ({ reading: { encoding: 'nope' } })],
    ['ENVIRONMENT_FAILED', (path) => ({ inputs: [`t=${path('absent.csv')}`] })],
    ['ENVIRONMENT_FAILED', (path) => ({ inputs: [], source: `duckdb:${path('absent.duckdb')}` })],
    ['DESTINATION_FAILED', (path) => ({ export: path('t.csv/invalid.csv') })],
    ['RULES_INVALID', (path) => ({ rules: path('absent.yml') })],
  ])('%#: %s is ours', async (code, options) => {
    expect(await run('t.csv', GOOD, options).failure).toMatchObject({ code });
  });

  test('a mistake in the rules has its file and line', async () => {
    const { path, failure } = run('t.csv', GOOD, undefined, 'models:\n  - name: t\n    columns: 7\n');
    expect(await failure).toMatchObject({ code: 'RULES_INVALID', file: path('rowgate.yml'), line: 3 });
  });

  test("a damaged reference is not the sender's fault", async () => {
    const parents = scratch({ 'p.parquet': 'PAR1 and no more' }).path('p.parquet');
    const rules = defineRules({ table: 't', tests: [relationships('id', { to: 'p', field: 'id' })] });
    const rows = of({ id: 1 }).pipe(validate(rules, { references: { p: parents } }));
    await expect(lastValueFrom(rows)).rejects.toMatchObject({ code: 'ENVIRONMENT_FAILED', file: parents });
  });

  test('they survive the trip from a worker', async () => {
    let workers = 0;
    const count = () => workers++;
    process.on('worker', count);
    onTestFinished(() => void process.off('worker', count));
    const columnData = [{ name: 'id', type: 'INT32', data: new Int32Array(300_000).fill(1) }];
    // A worker takes the first row group.
    const damaged = Buffer.from(parquetWriteBuffer({ columnData, rowGroupSize: 50_000 })).fill(0xff, 4, 24);
    const { path, failure } = run('t.parquet', damaged, () => ({ threads: 2 }));
    expect(await failure).toMatchObject({ code: 'INPUT_INVALID', table: 't', file: path('t.parquet') });
    expect(workers).toBe(1);
  });

  test('a message alone still makes one', () => {
    const error = new RowgateError('No.', { cause: 1 });
    expect(error).toMatchObject({ name: 'RowgateError', message: 'No.', code: 'OPTIONS_INVALID', cause: 1 });
    expect(Object.keys(new RowgateError('No.'))).toEqual(['name', 'code']);
  });

  test('no error about input or output is left with the default code', () => {
    const mistakes = textsIn('src', '.ts').flatMap(([path, source]) =>
      (source.match(/new RowgateError\(.*?\)[;,]\n/gs) ?? []).flatMap((call) => {
        const needsCode = /^formats\b/.test(path) || /\(\s*`Can't (read|write) \$/.test(call);
        const isWrong =
          (needsCode && !/\bcode\b/.test(call)) ||
          (/'INPUT_/.test(call) && !/\b(file|table)\b[:, ][^`'"]*$|\.\.\.\w/.test(call)) ||
          (/'INPUT_INVALID'/.test(call) && /--max-/.test(call));
        return isWrong ? [`${path}: ${call}`] : [];
      }),
    );
    expect(mistakes, 'Give these the right code, and an input its file').toEqual([]);
  });

  test('the docs list them all', () => {
    const [declaration] = readFileSync('src/data/errors.ts', 'utf8').match(/type ErrorCode =[^;]*/);
    const documented = readFileSync('docs/library.md', 'utf8').match(/(?<=^\| `)[A-Z]+_[A-Z_]+(?=` \|)/gm);
    expect(documented).toEqual(declaration.match(/[A-Z]+_[A-Z_]+/g));
  });
});

describe('options in place of flags', () => {
  const options = optionsByFlag();

  test("an error names the option, and leaves a file's name alone", async () => {
    const { path, failure } = run('a --skip-rows 1.csv', 'id\n', () => ({ reading: { skipRows: 5 } }));
    expect((await failure).message).toBe(
      `${path('a --skip-rows 1.csv')} is empty after its first 5 lines. Lower \`reading.skipRows\`.`,
    );
  });

  test('so do notices and explanations, which leave values alone', async () => {
    const { summary, samples } = await run('t.csv', "id,a\nN/A,'x'\n--trim,'y'\n").outcome;
    expect(summary.notices.join()).toContain('set `reading.quote: "\'"`');
    expect(samples.flat().map((row) => [row.INVALID_VALUE, row.EXPLANATION])).toEqual([
      ['N/A', expect.stringContaining('`reading.nullValues`')],
      ['--trim', expect.any(String)],
    ]);
  });

  test.each([
    ["'Set --skip-footer 1, or --no-header.'", 'Set `reading.skipFooter: 1`, or `reading.header: false`.'],
    ["'set --thousands . --decimal ,'", "set `reading.thousands: '.'` `reading.decimal: ','`"],
    ['"Use --source dbt, or set --quote \'\'."', "Use `source: 'dbt'`, or set `reading.quote: ''`."],
    ['((keep) => `--keep $' + '{--keep} --max-columns`)(2)', '`keep` 1 `limits.columns`'],
    ["'var(--page), --keep-empty-rows'", 'var(--page), `reading.keepEmptyRows`'],
  ])('%s', (source, text) => {
    expect(new Function(`return ${withOptionNames(source, options)}`)()).toBe(text);
  });

  test("each of the command's flags stands for a real option", () => {
    const ofCommandOnly = ['--format', '--results'];
    const isReal = ([first, second]) => {
      refuseBadSettings(second ? { [first]: { [second]: undefined } } : {});
      return RUN_OPTIONS.includes(first);
    };
    const flags = testCommand().options.map(({ long }) => long);
    expect(flags.filter((flag) => !options.has(flag) || !isReal(options.get(flag).split(':')[0].split('.')))).toEqual(
      ofCommandOnly,
    );
  });

  test('the library holds no flag, whole or in pieces', () => {
    const ofOtherPrograms = ['--impersonate-service-account', '--jitless', '--long'];
    const built = readFileSync('dist/library/index.js', 'utf8');
    const reachable = new Map([['index.js', built]]);
    for (const text of reachable.values()) {
      for (const name of text.match(/(?<="\.\/)[\w-]+\.js(?=")/g) ?? [])
        if (!reachable.has(name)) reachable.set(name, readFileSync(join('dist/library', name), 'utf8'));
    }
    const texts = [...reachable.values()].flatMap((text) =>
      Array.from(jsTokens(text)).filter(({ type }) => /String|Template/.test(type)),
    );
    // A colon or a bracket ends a property of the report's CSS.
    const flags = texts.flatMap(
      ({ value }) => value.match(/(?<![\w(-])--(?:\$\{|[a-z][a-z-]*[a-z](?![a-z:-]))/g) ?? [],
    );
    expect(texts.length).toBeGreaterThan(5000);
    expect(flags.filter((flag) => !ofOtherPrograms.includes(flag))).toEqual([]);
  });
});
