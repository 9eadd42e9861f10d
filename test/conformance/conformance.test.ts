import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';

const CASES = 'test/conformance/cases';

test.each(readdirSync(CASES))('%s agrees with dbt', (name) => {
  const { stdout, status } = spawnSync(process.execPath, ['test/conformance/check.mjs', `${CASES}/${name}`], {
    encoding: 'utf8',
  });
  expect(stdout).toMatch(/^([1-9]\d*) of \1 checks agree with dbt\n$/);
  expect(status).toBe(0);
});
