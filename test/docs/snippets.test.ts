import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { transformSync } from 'esbuild';
import { expect, test } from 'vitest';
import { CLI, scratch } from '../support/cli.js';

const PAGES = ['README.md', ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? [`docs/${name}`] : []))];
const { scripts } = JSON.parse(readFileSync('package.json', 'utf8'));

const blocksOf = (page) =>
  [...readFileSync(page, 'utf8').matchAll(/^```(sh|ts)\n(.*?)^```/gms)].map(([, language, code]) => ({
    language,
    code,
  }));

/** Looks like the repository's root, with `rowgate` on the path. */
function checkout() {
  const folder = scratch({
    'package.json': readFileSync('package.json'),
    'bin/rowgate': `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`,
  });
  chmodSync(folder.path('bin/rowgate'), 0o755);
  cpSync('samples', folder.path('samples'), { recursive: true });
  for (const name of ['dist', 'node_modules']) symlinkSync(resolve(name), folder.path(name));
  return folder;
}

/** CI runs the npm commands themselves, so here they are only checked to exist. */
function withoutNpm(code) {
  for (const [, name] of code.matchAll(/npm run ([\w:]+)/g)) expect(scripts).toHaveProperty([name]);
  return code.replaceAll(/^npm .*$/gm, '');
}

test.each(PAGES.filter((page) => blocksOf(page).length > 0))('the commands and snippets of %s run', (page) => {
  const { folder, path, write } = checkout();
  const env = { ...process.env, PATH: `${path('bin')}:${process.env.PATH}` };
  for (const { language, code } of blocksOf(page)) {
    if (language === 'ts') write('snippet.js', transformSync(code, { loader: 'ts' }).code);
    const [command, ...args] = language === 'ts' ? [process.execPath, 'snippet.js'] : ['bash', '-ec', withoutNpm(code)];
    const { status, stderr } = spawnSync(command, args, {
      cwd: folder,
      env,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'pipe'],
      timeout: 60_000,
    });
    expect(status, `${code}\n${stderr}`).toBe(0);
  }
});

// One run of the compiler serves them all, since most of its time goes on the library itself.
test('the snippets and samples are well typed, and test/types has the errors that it expects', () => {
  const { path, write } = checkout();
  const snippets = PAGES.flatMap(blocksOf).filter(({ language }) => language === 'ts');
  for (const [place, { code }] of snippets.entries()) write(`snippets/${place}.ts`, `${code}\nexport {};\n`);
  const compilerOptions = { rootDir: '/', paths: { rowgate: [resolve('src/index.ts')] } };
  const include = ['snippets', resolve('test/types'), 'samples/**/*.ts', resolve('src/**/*.d.ts')];
  write('tsconfig.json', JSON.stringify({ extends: resolve('tsconfig.json'), compilerOptions, include }));
  const { stdout, status } = spawnSync(
    process.execPath,
    ['node_modules/typescript/bin/tsc', '-p', path('tsconfig.json')],
    { encoding: 'utf8' },
  );
  expect([status, stdout]).toEqual([0, '']);
});

test.each(PAGES)('the links of %s lead somewhere', (page) => {
  const prose = readFileSync(page, 'utf8').replaceAll(/^```.*?^```|`[^`\n]*`/gms, '');
  const targets = [...prose.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => target);
  expect(targets.filter((target) => !existsSync(join(dirname(page), target)))).toEqual([]);
});

test('the README lists every page', () => {
  const readme = readFileSync('README.md', 'utf8');
  expect(PAGES.slice(1).filter((page) => !readme.includes(`(${page})`))).toEqual([]);
});
