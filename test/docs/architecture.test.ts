import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

test('imports run down the table of folders', () => {
  const rows = readFileSync('docs/architecture.md', 'utf8').match(/^\| `\w+\/`[^|]*/gm);
  const ranks = new Map(rows.flatMap((row, rank) => row.match(/\w+/g).map((folder) => [folder, rank])));
  const files = readdirSync('src', { recursive: true }).filter((path) => /\/.*\.ts$/.test(path));
  const upward = files.flatMap((file) => {
    const own = file.split('/')[0];
    const imports = [...readFileSync(join('src', file), 'utf8').matchAll(/(?:from |import\()'(\.[^']*\.js)'/g)];
    const folders = imports.map(([, path]) => join(dirname(file), path).split('/')[0]);
    return folders
      .filter((folder) => folder !== own && !(ranks.get(folder) > ranks.get(own)))
      .map((folder) => `${file} → ${folder}`);
  });
  expect(files.length).toBeGreaterThan(100);
  expect(upward).toEqual([]);
});

test('every source file that the page names is there', () => {
  const paths = readFileSync('docs/architecture.md', 'utf8').match(/(?<=`)[\w-]+\/[\w/.-]+\.ts(?=`)/g);
  expect(paths.length).toBeGreaterThan(15);
  expect(paths.filter((path) => !existsSync(path) && !existsSync(join('src', path)))).toEqual([]);
});
