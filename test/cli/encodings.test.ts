import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { scratch } from '../support/cli.js';

const rulesOf = (more = '') => `models: [{name: t, columns: [{name: id, data_tests: [not_null]}${more}]}]`;
const RULES = rulesOf();
/** A table that refers to itself is decided at the end, so its records wait in the spool. */
const SELF = rulesOf(`, {name: boss, data_tests: [{relationships: {to: "ref('t')", field: id}}]}`);

/** ASCII text in which each `@` stands for these bytes. */
function spelled(text, hex, encoding = '') {
  const ascii = (part) => Buffer.from(part, encoding.startsWith('utf-16') ? 'utf16le' : 'latin1');
  const ordered = (part) => (encoding === 'utf-16be' ? ascii(part).swap16() : ascii(part));
  const parts = text.split('@').flatMap((part) => [Buffer.from(hex, 'hex'), ordered(part)]);
  return Buffer.concat(parts.slice(1));
}

function gated(name, bytes, args, rules = RULES) {
  const dir = scratch({ 'rowgate.yml': rules, [name]: bytes });
  const { status, stderr } = dir.run(['test', name, '--valid', `out/${name}`, '--allow-partial', ...args]);
  expect(status, stderr).toBe(1);
  return readFileSync(dir.path(`out/${name}`)).toString('hex');
}

describe('--valid copies the bytes of the input', () => {
  const CSV = ['Title @\r\nid,name,boss\r\n1,@,\r\n', ',@,\r\n\r\n', '2,"@\r\n,""@",1\r\n3,@,'];

  it.each([
    // Each of the first three holds two codes of one character.
    ['cp932', 'fbfceee0955c'],
    ['big5', 'a2cca451'],
    ['euc-jp', 'a2e8adfa8fb0a1'],
    ['gb18030', '81308130953282368431a437'],
    ['cp949', '8c63b0a1'],
    ['iso-2022-jp', '1b2440242c24221b2842'],
    ['windows-1252', '80819d'],
    ['utf-16le', '0a4e2c4efdff3dd800de'],
    ['utf-16be', '4e0a4e2cfffdd83dde00'],
  ])('in %s', (encoding, hex) => {
    const valid = gated('t.csv', spelled(CSV.join(''), hex, encoding), ['--encoding', encoding]);
    expect(valid).toBe(spelled(CSV[0] + CSV[2], hex, encoding).toString('hex'));
  });

  it.each([
    ['in small blocks', ['--block-size', '7'], RULES],
    ['in windows', ['--window', '3'], RULES],
    ['from the spool', [], SELF],
  ])('%s', (_, args, rules) => {
    const valid = gated('t.csv', spelled(CSV.join(''), 'fbfc'), ['--encoding', 'cp932', ...args], rules);
    expect(valid).toBe(spelled(CSV[0] + CSV[2], 'fbfc').toString('hex'));
  });

  it('over many reads, past comments', () => {
    const lines = Array.from({ length: 60_000 }, (_, id) => `${id % 9 === 4 ? '' : id},${'@'.repeat(id % 7)}\n`);
    const input = spelled(`id,name\n${lines.join('#1,@\n')}`, 'fbfc');
    const kept = lines.filter((line) => !line.startsWith(','));
    const valid = gated('t.csv', input, ['--encoding', 'cp932', '--comment', '#']);
    expect(valid === spelled(`id,name\n${kept.join('')}`, 'fbfc').toString('hex')).toBe(true);
  });

  // The second bytes of these characters are the braces and the backslash.
  it.each([
    ['t.jsonl', '{"id":1,"a":"@"}\n{"a":"@"}\n\n{"id":2,"a":"@"}', '{"id":1,"a":"@"}\n{"id":2,"a":"@"}'],
    ['t.json', '[{"id":1,"a":"@"},{"a":"@"}, {"a":"@",\n"id":2}]', '[\n{"id":1,"a":"@"},\n{"a":"@",\n"id":2}\n]\n'],
    ['t.jsonl', '{"id":1,"a":"@"}{"a":"@"}{"a":"@","id":2}', '{"id":1,"a":"@"}\n{"a":"@","id":2}\n'],
  ])('in %s: %j', (name, input, expected) => {
    const hex = 'fbfc837b837d955c';
    expect(gated(name, spelled(input, hex), ['--encoding', 'cp932'])).toBe(spelled(expected, hex).toString('hex'));
  });

  it('converts a part in another encoding, and says so', () => {
    const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
    const dir = scratch({ 'rowgate.yml': RULES, 't/a.csv': utf16('id,name\n1,é\n'), 't/b.csv': 'id,name\n2,ü\n' });
    const { summary } = dir.test(['t', '--valid', 'valid.csv']);
    expect(readFileSync(dir.path('valid.csv'))).toEqual(utf16('id,name\n1,é\n2,ü\n'));
    expect(summary.notices.join()).toMatch(/b\.csv is in utf-8 and .*a\.csv in utf-16le/);
  });
});

describe('--encoding', () => {
  const run = (encoding, hex) =>
    scratch({
      'rowgate.yml': 'models: [{name: t, columns: [{name: name, data_tests: [{accepted_values: {values: [x]}}]}]}]',
      't.csv': spelled('id,name\n1,x\n2,@\n', hex),
    }).test(['t.csv', '--encoding', encoding]);

  it.each([
    ['latin-1', '80e9', '€é'],
    ['utf-8-sig', 'c3a9', 'é'],
    ['x-cp1251', 'c0', 'А'],
    ['x-mac-cyrillic', '80', 'А'],
    ['macintosh', 'db', '€'],
    ['cp936', 'd6d0', '中'],
    ['cp932', 'f941', '\ue69d'],
    ['cp949', '8c63', '똠'],
    ['cp850', '82', 'é'],
  ])('%s reads %s as %s', (encoding, hex, text) => {
    expect(Object.values(run(encoding, hex).rows[0])).toContain(text);
  });

  it.each(['utf-16le', 'utf-16be'])('is not needed for rules and data in %s with no byte order mark', (encoding) => {
    const saved = (text) =>
      encoding === 'utf-16le' ? Buffer.from(text, 'utf16le') : Buffer.from(text, 'utf16le').swap16();
    const { rows } = scratch({
      'rowgate.yml': saved('models: [{name: t, columns: [{name: 一覧, data_tests: [unique]}]}]'),
      't.csv': saved('一覧,氏名\n上,1\n上,2\n'),
    }).test(['t.csv']);
    expect(rows.map((row) => row.INVALID_VALUE)).toEqual(['上', '上']);
  });

  it('refuses bytes that the encoding lacks, and names that are no encoding of text', () => {
    expect(run('cp932', '8120')).toMatchObject({ status: 2, stderr: expect.stringMatching(/line 3: .*not shift_jis/) });
    expect(run('hex', '41')).toMatchObject({ status: 2, stderr: expect.stringContaining('"hex" is not known') });
  });
});

it('does not take UTF-8 for UTF-16 because its header has a control character and a record a zero byte', () => {
  const dir = scratch({ 'rowgate.yml': RULES, 't.csv': 'id,note\x01\n,a\n2,\0\n' });
  const { status, stdout } = dir.run(['test', 't.csv', '--format', 'json']);
  expect(status).toBe(1);
  expect(JSON.parse(stdout).results.find(({ name }) => name === 'not_null_t_id').failures).toBe(1);
});
