// Builds dist/. With --release it starts from nothing, and adds what only an installed package needs. With --readable
// the command keeps its names.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { bundleCli } from './bundle-cli.js';
import { bundleLibrary, bundlePortableLibraries } from './bundle-library.js';
import { isStale } from './compile-assembly.js';
import { writeNotices } from './write-notices.js';

/** Present while dist/ holds a whole release, and nothing else. */
const RELEASED = 'dist/.released';
const isRelease = process.argv.includes('--release');
const isReadable = process.argv.includes('--readable');
const drivers = Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).optionalDependencies);

// npm prepares a package twice when it installs one from git.
if (isRelease && !isReadable && !isStale(RELEASED, inputs())) process.exit();
rmSync(isRelease ? 'dist' : RELEASED, { recursive: true, force: true });
for (const generator of readdirSync('scripts/generate')) await import(`./generate/${generator}`);

const [inCommand, inLibrary] = await Promise.all([
  bundleCli(drivers, { isReadable, isRelease }),
  isRelease && bundlePortableLibraries(drivers),
  isRelease && import('./bundle-types.js').then(({ bundleTypes }) => bundleTypes()),
  bundleLibrary(isRelease),
]);
if (isRelease) writeNotices([...inCommand, ...inLibrary]);
if (isRelease && !isReadable) writeFileSync(RELEASED, '');

/** Folders too, since removing a file changes only its folder. */
function inputs() {
  const within = (folder) => [folder, ...readdirSync(folder, { recursive: true }).map((path) => `${folder}/${path}`)];
  return ['package.json', 'package-lock.json', 'tsconfig.json', ...within('src'), ...within('scripts')];
}
