import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { loadRules } from '../../src/config/load-rules.js';
import { auditSchema } from '../../src/rules/suite.js';

const CASES = 'test/conformance/cases';
/** dbt drops this test, and rowgate reports it. */
const KEPT_ON_PURPOSE = 'parent_model_missing';

describe.each(readdirSync(CASES))('%s', (name) => {
  const expected = JSON.parse(readFileSync(`${CASES}/${name}/expected.json`, 'utf8'));

  if (expected.exit_code === 2) {
    test('is refused', () => expect(loadRules(`${CASES}/${name}`)).rejects.toThrow(/schema\.yml:\d+: /));
    return;
  }

  test('has the names and aliases that dbt gave', async () => {
    const { tests } = await loadRules(`${CASES}/${name}`);
    const labels = (list) =>
      list
        .filter((item) => item.name !== KEPT_ON_PURPOSE)
        .map((item) => `${item.name} ${item.alias}`)
        .sort();
    expect(labels(tests)).toEqual(labels(expected.results));
  });

  test('loads every test that dbt ran, and stores it where dbt did', async () => {
    const { tests } = await loadRules(`${CASES}/${name}`);
    const ran = tests.filter((item) =>
      expected.results.some((want) => want.name === item.name && want.status !== 'error'),
    );
    expect(ran.filter(({ shape }) => shape.kind === 'broken').map(({ shape }) => shape.reason)).toEqual([]);
    const byFlag = expected.args.includes('--store-failures') ? 'table' : 'ephemeral';
    for (const item of ran) {
      const kind = expected.stored[`${auditSchema(item, 'analytics')}.${item.alias}`]?.kind ?? 'ephemeral';
      expect(item.storeAs ?? byFlag, item.name).toBe(kind);
    }
  });
});
