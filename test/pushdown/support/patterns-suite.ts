import { expect, it } from 'vitest';
import { allRows } from '../../../src/databases/database.js';
import { compileRegex } from '../../../src/expression/pattern/pattern.js';
import { connected } from './source.js';

const TEXTS = ['cat', 'a cat.', 'caté', 'écat', 'é', 'Ж9', 'x_y', 'a\bb', 'a\\b', 'कि', 'Ⅷ', 'ª', '9', '😀', 'b', ''];
const PATTERNS = [
  ...['\\bcat\\b', '\\y(cat|é)\\y', '\\mcat\\M', '^x|\\b\\w+t\\b', '\\b\\.'],
  ...['^\\w+$', '^\\w{1,255}$', '^[[:alpha:]]+$', '^[[:upper:]]', '^[[:lower:]]', '\\W', '^[^\\W\\d]+$'],
  ...['[\\b]', '[]\\b]', '[[:digit:]\\b]', 'a[\\\\]b\\b', '(?<first>a)t'],
];

export function matchesPatternsAsStreaming(url) {
  it.each(PATTERNS)('matches %s as the streaming engine does', async (pattern) => {
    const rows = await connected(url(), (database, dialect) => {
      const texts = TEXTS.map((text, place) => `select ${place} as place, ${dialect.text(text)} as s`);
      return allRows(
        database,
        `select s from (${texts.join(' union all ')}) as t where ${dialect.matches('s', pattern, '')} order by place`,
      );
    });
    const matcher = compileRegex(pattern, '');
    expect(rows.flat()).toEqual(TEXTS.filter((text) => matcher.test(text)));
  });
}
