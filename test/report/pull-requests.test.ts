import { realpathSync } from 'node:fs';
import { basename } from 'node:path';
import { gzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import { describe, expect, it } from 'vitest';
import { githubSummary } from '../../src/report/github.js';
import { markdownSummary } from '../../src/report/markdown.js';
import { printableLines } from '../../src/report/terminal-text.js';
import { runTests, selectedTests } from '../../src/run/run-tests.js';
import { csvOf } from '../causes/generated-orders.js';
import { rulesOf } from '../support/baseline.js';
import { scratch } from '../support/cli.js';

const RULES = `models:
  - name: t
    columns:
      - name: a
        data_tests:
          - not_null
      - name: b
        meta: { rowgate: { mask: true } }
        data_tests:
          - accepted_values: { name: known_b, values: [ok], config: { severity: warn } }
`;
const CSV = 'a,b\n1,ok\n,ok\n2,secret\n';

/** Both formats for one run on `input`. */
async function summaries(rules, data, input = 't.csv', rulesPath = 'rowgate.yml') {
  const box = scratch({ [rulesPath]: rules, [input]: data });
  const options = { rules: box.path(rulesPath), inputs: [`t=${box.path(input)}`] };
  const [{ summary, samples }, { suite }] = [await runTests(options), await selectedTests(options)];
  return {
    markdown: markdownSummary(summary, samples).replaceAll(`${box.folder}/`, ''),
    github: githubSummary(summary, samples, suite, box.folder),
    folder: box.folder,
    from: (directory) => githubSummary(summary, samples, suite, box.path(directory)),
  };
}

/** The commands that GitHub's runner would find in a log, in either of its two syntaxes. */
function commandsOf(log) {
  return log.split(/[\r\n]/).flatMap((line) => {
    const [, level, list = '', message] = /^\s*::([\w-]+)(?: (.*?))?::(.*)$/s.exec(line) ?? [];
    if (level === undefined) return line.includes('##[') ? [{ level: 'old syntax' }] : [];
    const properties = list.split(',').map((pair) => pair.split(/=(.*)/s, 2).map(decodeURIComponent));
    return [{ level, ...Object.fromEntries(properties), message: decodeURIComponent(message) }];
  });
}

const placesOf = (log) => commandsOf(log).map(({ level, file, line }) => `${level} ${file}:${line}`);
const outsideCode = (markdown) => markdown.replaceAll(/^```\n[^`]*\n```$|`[^`\n]+`/gm, '');
const accepting = (name, config = {}) => ({ accepted_values: { name, values: ['ok'], config } });
const rulesWith = (data_tests) => rulesOf({ columns: [{ name: 'a', data_tests }] });

describe('--format markdown', () => {
  it('lists the worst tests first, with their rows and no masked value', async () => {
    const { markdown } = await summaries(RULES, CSV);
    expect(markdown.split('\n\n')).toEqual([
      '### rowgate: FAIL',
      '1 warned, 1 failed',
      '- `t`: 3 records, 2 invalid',
      '**FAIL** `not_null_t_a` · 1 failure of 3 · `(error_if != 0)`',
      expect.stringMatching(/^```\nt\.csv line 3: .*\n```$/),
      '**WARN** `known_b` · 1 failure of 3 · `(severity warn, warn_if != 0)`',
      expect.stringMatching(/^```\nt\.csv line 4: b '\*\*\*'.*\n```$/),
      '',
    ]);
  });

  it.each([
    '` @team `',
    '\n```\n# @team',
    '<img src=x> [a](https://example.com) #1',
    '<!channel> <@U1> <https://x|y>',
    '\\',
  ])('keeps %j within code', async (text) => {
    const { markdown } = await summaries(rulesWith([accepting(`n${text}`)]), JSON.stringify({ a: text }), 't.jsonl');
    const plain = await summaries(rulesWith([accepting('n')]), 'a\nx\n');
    // A value of several lines gets a notice.
    expect(outsideCode(markdown).replace('**Notes**', '').trim()).toBe(outsideCode(plain.markdown).trim());
    expect(markdown).not.toMatch(/<[!@]|<https/);
  });

  it.each([1, 1000])('fits a comment with 3,000 tests whose texts have %i characters', (length) => {
    const text = '`'.repeat(length);
    const many = (each) => Array(3000).fill(each);
    const result = { name: text, status: 'fail', failures: 1, failed_records: 1, evaluated_records: 1 };
    const results = many({ ...result, warn_if: text, error_if: text, message: `${text}\n`.repeat(20) });
    const tables = many({ name: text, records: 1, invalid_records: 1 });
    const markdown = markdownSummary({ status: 'fail', results, tables, notices: many(text) }, []);
    expect(markdown.length).toBeLessThanOrEqual(12_000);
    const more = Number(/And ([\d,]+) more tests/.exec(markdown)[1].replace(',', ''));
    expect(markdown.match(/\*\*FAIL/g).length + more).toBe(3000);
    for (const rest of ['2,990 more tables', '2,995 more notes']) expect(markdown).toContain(rest);
  });
});

describe('--format github', () => {
  const IN_RULES = ['error rowgate.yml:6', 'warning rowgate.yml:10'];

  it.each([
    ['in/t.csv', CSV, ['error in/t.csv:3', 'warning in/t.csv:4']],
    ['a,b:100%.csv', CSV, ['error a,b:100%.csv:3', 'warning a,b:100%.csv:4']],
    ['t.csv', 'a,b\r\n"1\r\n2",ok\r\n\r\n,ok\r\n', ['error t.csv:5']],
    ['t.jsonl', '{"a":1,"b":"ok"}\n\n{"b":"secret"}\n', ['error t.jsonl:3', 'warning t.jsonl:3']],
    ['t.csv.gz', gzipSync(CSV), IN_RULES],
    ['t\n.csv', CSV, IN_RULES],
    ['t.csv', 'a,b\n', ['warning rowgate.yml:undefined']],
    ['t.csv', 'b\nok\n', ['error rowgate.yml:6', 'error rowgate.yml:undefined']],
  ])('places the failures of %j (%#)', async (input, data, places) => {
    const { github } = await summaries(RULES, data, input);
    expect(placesOf(github).sort()).toEqual(places);
    expect(github).not.toContain('secret');
  });

  it('points at the rules for a file outside the repository, if they are in it', async () => {
    const { from, folder } = await summaries(RULES, CSV, 't.csv', 'repository/rowgate.yml');
    expect(placesOf(from('repository'))).toEqual(IN_RULES);
    expect(placesOf(from('other'))).toEqual([`error ${folder}/t.csv:3`, `warning ${folder}/t.csv:4`]);
  });

  it('gives each test an annotation before any has two, and counts those without', async () => {
    const tests = (count, severity) => Array.from({ length: count }, (_, at) => accepting(severity + at, { severity }));
    const { github } = await summaries(
      rulesWith([...tests(12, 'error'), ...tests(4, 'warn')]),
      `a\n${'x\n'.repeat(7)}`,
    );
    const commands = commandsOf(github);
    expect(commands.map(({ title }) => title)).toEqual([
      ...[0, 1, 2, 3, 4, 5, 6, 7, 8, 9].map((at) => `error${at}`),
      ...[0, 1, 2, 3, 0, 1, 2, 3, 0, 1].map((at) => `warn${at}`),
      'rowgate',
    ]);
    expect(commands.at(-1).message).toContain('2 more tests');
    expect(github).toContain('FAIL   error11');
  });

  it.each(['\n::error::x', '\r::add-mask::x', '##[error]x', '%0A::error::x', 'a,line=9::x'])(
    'makes no command of %j',
    async (text) => {
      const { github, markdown } = await summaries(rulesWith([accepting(text)]), csvOf([{ a: text }]));
      expect(commandsOf(markdown)).toEqual([]);
      const spelled = text.replace('\n', '\\n').replace('\r', '\\r').replace('[', '\\u005b');
      expect(commandsOf(github)).toEqual([
        { level: 'error', file: 't.csv', line: '2', title: spelled, message: expect.stringContaining(spelled) },
      ]);
    },
  );

  it('makes none of a message, and keeps to the longest title and message', () => {
    const message = `::error::x\n\u00a0 ::error::x ##[error]x\n${'a::b'.repeat(2000)}`;
    const results = [{ name: 'n'.repeat(300), table: 't', status: 'error', failures: null, message }];
    const commands = commandsOf(
      githubSummary({ status: 'error', results, tables: [], notices: [message] }, [], { tests: [] }),
    );
    expect(commands.map(({ title, message }) => [title.length, message.length])).toEqual([[255, 4096]]);
    expect(commandsOf(printableLines(message))).toEqual([]);
  });
});

it('the command prints them for each window, and for a database', async () => {
  const box = scratch({ 'rowgate.yml': RULES });
  // The command runs in a folder of the repository.
  const env = { GITHUB_WORKSPACE: realpathSync(box.path('..')) };
  const rules = `${basename(box.folder)}/rowgate.yml`;
  const windows = (format) => box.run(['test', '--window', '2', '--format', format], { input: CSV, env });
  expect(windows('markdown').stdout.match(/^###.*/gm)).toEqual(['### rowgate: FAIL', '### rowgate: WARN']);
  expect(placesOf(windows('github').stdout)).toEqual([`error ${rules}:6`, `warning ${rules}:10`]);

  const database = await DuckDBInstance.create(box.path('shop.duckdb'));
  const connection = await database.connect();
  await connection.run("create table t as from (values (1, 'ok'), (null, 'ok')) t(a, b)");
  connection.closeSync();
  database.closeSync();
  const args = ['test', '--source', 'duckdb:shop.duckdb', '--schema', 'main', '--format', 'github'];
  const { status, stdout } = box.run(args, { env: { GITHUB_WORKSPACE: undefined } });
  expect([status, placesOf(stdout)]).toEqual([1, ['error rowgate.yml:6']]);
});
