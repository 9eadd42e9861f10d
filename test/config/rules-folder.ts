import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { loadRules } from '../../src/config/load-rules.js';

/** A folder with these files, removed when the test ends. */
export function rulesFolder(files) {
  const folder = mkdtempSync(join(tmpdir(), 'rowgate-rules-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export const loadFolder = (files, options?) => loadRules(rulesFolder(files), options);

export const loadYaml = (yaml, options?) => loadRules(join(rulesFolder({ 'schema.yml': yaml }), 'schema.yml'), options);

/** A table `t` whose column `c` has these tests. The first stands on line 6. */
export const onColumn = (...tests) =>
  `models:\n  - name: t\n    columns:\n      - name: c\n        data_tests:\n${tests.map((item) => `          - ${item}\n`).join('')}`;
