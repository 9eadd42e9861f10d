import { SaxesParser } from 'saxes';
import { describe, expect, it } from 'vitest';
import { rulesOf } from '../support/baseline.js';
import { scratch } from '../support/cli.js';

const HOSTILE = '<script>]]>&"\x1b[2J\x07\x9b\u202e\uffff';
const SPELLED = '<script>]]>&"\\u001b[2J\\u0007\\u009b\\u202e';

/** The elements in order. The parser throws on anything that is not well-formed. */
function elementsOf(xml) {
  const elements = [];
  const open = [];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => {
    open.push({ tag: name, text: '', ...attributes });
    elements.push(open.at(-1));
  });
  parser.on('text', (text) => open.length > 0 && Object.assign(open.at(-1), { text }));
  parser.on('closetag', () => open.pop());
  parser.write(xml).close();
  return elements;
}

const positive = (column, config = {}, name = 'same') => ({
  'dbt_utils.expression_is_true': { name, expression: `${column} > 0`, config },
});

function hostile() {
  const accepted = { accepted_values: { name: 'NAME', values: ['ok'] } };
  const rules = rulesOf({ key: 'a', columns: [{ name: 'a', data_tests: [accepted] }] });
  return scratch({
    'rowgate.yml': rules.replace('NAME', () => SPELLED.replace('"', '\\"')),
    't.csv': `a\n"${HOSTILE.replace('"', '""')}\nPASS"\n`,
  });
}

describe('--format junit', () => {
  it('maps each status, and tells namesakes apart', () => {
    const data_tests = [
      positive('id'),
      positive('a'),
      positive('a', { severity: 'warn' }, 'soft'),
      positive('z', {}, 'lost'),
      'macro',
    ];
    const box = scratch({ 'rowgate.yml': rulesOf({ key: 'id', data_tests }), 't.csv': 'id,a\n4,0\n' });
    const { status, stdout } = box.run(['test', 't.csv', '--format', 'junit', '--skip-unrunnable']);
    const containing = (text) => expect.stringContaining(text);
    expect(status).toBe(1);
    expect(elementsOf(stdout)).toMatchObject([
      { tag: 'testsuites', tests: '5', failures: '1', errors: '1' },
      { tag: 'testsuite', name: 't', tests: '5', failures: '1', errors: '1', skipped: '1' },
      { tag: 'testcase', classname: 't', name: 'same' },
      { tag: 'testcase', name: 'same (2)' },
      { tag: 'failure', message: containing('1 failure of 1'), text: containing('t.csv line 2, key 4: ') },
      { tag: 'testcase', name: 'soft' },
      { tag: 'system-out', text: containing('WARN 1 failure') },
      { tag: 'testcase', name: 'lost' },
      { tag: 'error', message: containing('no column "z"') },
      { tag: 'testcase', name: containing('macro') },
      { tag: 'skipped', message: containing("no test 'macro'") },
      { tag: 'system-err', text: containing('both called same') },
    ]);
  });

  it('keeps markup and characters that XML forbids as text', () => {
    const elements = elementsOf(hostile().run(['test', 't.csv', '--format', 'junit']).stdout);
    expect(elements).toMatchObject([
      {},
      {},
      { name: SPELLED },
      { text: expect.stringContaining(`${SPELLED}\\uffff\\nPASS`) },
    ]);
  });
});

describe('the text summary', () => {
  it('keeps escapes in names and values as text', () => {
    const { stdout } = hostile().run(['test', 't.csv']);
    expect(stdout).toContain(`FAIL   ${SPELLED}`);
    expect(stdout).toContain(`key ${SPELLED}`);
    expect(stdout.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(stdout).not.toMatch(/^PASS/m);
  });

  it('shows each of two namesakes its own rows', () => {
    const box = scratch({
      'rowgate.yml': rulesOf({ key: 'id', data_tests: [positive('a'), positive('b')] }),
      't.csv': 'id,a,b\n7,0,1\n8,1,0\n',
    });
    expect(box.run(['test', 't.csv']).stdout.match(/line \d, key \d/g)).toEqual(['line 2, key 7', 'line 3, key 8']);
  });

  it('leaves the sentence that repeats the heading to the JSON, and keeps the cause', () => {
    const accepted = { accepted_values: { values: ['ok'], config: { error_if: '> 0' } } };
    const box = scratch({
      'rowgate.yml': rulesOf({ columns: [{ name: 'a', data_tests: [accepted] }] }),
      't.csv': 'a\nOK\nOk\n',
    });
    const { stdout } = box.run(['test', 't.csv', '--results', 'run.json']);
    expect(stdout).not.toContain('configured to');
    expect(stdout).toMatch(/^ +In 2 of 2 failing records/m);
    expect(box.read('run.json')).toContain('Got 2 results, configured to fail if > 0');
  });
});
