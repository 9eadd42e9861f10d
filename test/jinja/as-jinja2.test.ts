import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { JinjaError } from '../../src/jinja/jinja-error.js';
import { rendered } from './rendering.js';

const cases = readFileSync(new URL('fixtures/cases.txt', import.meta.url), 'utf8')
  .split('\n')
  .filter((line) => line !== '' && !line.startsWith('#'))
  .map((line) => line.split(' => '));

test.each(cases)('%s', (template, result) => {
  const source = template.replaceAll('⏎', '\n');
  if (result === 'error') expect(() => rendered(source)).toThrow(JinjaError);
  else expect(rendered(source)).toBe(JSON.parse(result));
});
