import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { RULES } from '../../src/rules/registry.js';
import { CASES } from './behaviour-cases.js';
import { cases, writeProject } from './behaviour-project.js';

const CONFORMANCE = 'test/conformance/cases';
const scratch = mkdtempSync(join(tmpdir(), 'rules-'));
afterAll(() => rmSync(scratch, { recursive: true }));

function resultsOf(folder) {
  const args = ['test', folder, '--rules', folder, '--format', 'json', '--export', join(folder, 'invalid.jsonl')];
  const { stdout, stderr } = spawnSync('node', ['dist/cli/rowgate.js', ...args], { encoding: 'utf8' });
  expect(stdout, stderr).not.toBe('');
  return JSON.parse(stdout).results;
}

describe.each(['declared', 'undeclared'])('with types %s', (types) => {
  let results = [];

  beforeAll(() => {
    const folder = join(scratch, types);
    writeProject(folder, types);
    results = resultsOf(folder);
  });

  it.each(cases)('$name gives $failures', ({ name, failures }) => {
    const result = results.find((candidate) => candidate.name === name);
    expect(result, result?.message).toMatchObject({ status: failures > 0 ? 'fail' : 'pass', failures });
  });

  it.each([
    ['expect_column_values_to_be_decreasing_0', 'qty', '-9'],
    ['expect_column_distinct_values_to_contain_set_0', 'price', '3'],
    ['expect_table_aggregation_to_equal_other_table_0', null, '110'],
    ['expect_column_pair_values_to_be_in_set_0', 'shop', 'north'],
  ])('%s exports the tested column and its value', (name, ATTRIBUTE, INVALID_VALUE) => {
    const lines = readFileSync(join(scratch, types, 'invalid.jsonl'), 'utf8')
      .trim()
      .split('\n');
    const row = lines.map((line) => JSON.parse(line)).find(({ RULE_NAME }) => RULE_NAME === name);
    expect(row).toMatchObject({ ATTRIBUTE, INVALID_VALUE });
  });
});

const packageProjects = readdirSync(CONFORMANCE).filter((name) => /^(utils|expectations|singular)-/.test(name));

it.each(packageProjects)('%s agrees with dbt with no data_type', (project) => {
  const folder = join(scratch, project);
  cpSync(join(CONFORMANCE, project), folder, { recursive: true });
  const rules = join(folder, 'schema.yml');
  writeFileSync(rules, readFileSync(rules, 'utf8').replaceAll(/^ *data_type:.*\n/gm, ''));
  const { status, stdout } = spawnSync('node', ['test/conformance/check.mjs', folder], { encoding: 'utf8' });
  expect(status, stdout).toBe(0);
});

it('has a case for each rule, here or in a conformance project', () => {
  const yaml = [...packageProjects, 'core-builtins']
    .map((name) => readFileSync(join(CONFORMANCE, name, 'schema.yml'), 'utf8'))
    .join('');
  const isCovered = ({ name }) =>
    name.replace(/^dbt_expectations\.(?=expect)/, '') in CASES || new RegExp(`- ${name}\\b`).test(yaml);
  expect(RULES.filter((rule) => !isCovered(rule)).map(({ name }) => name)).toEqual([]);
});
