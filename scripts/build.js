// Builds dist/. With --release it starts from nothing, and adds what only an installed package needs. With --readable
// the command keeps its names.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { bundleCli } from './bundle-cli.js';
import { bundleLibrary, bundlePortableLibraries } from './bundle-library.js';
import { writeNotices } from './write-notices.js';

const isRelease = process.argv.includes('--release');
const isReadable = process.argv.includes('--readable');
const drivers = Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).optionalDependencies);

if (isRelease) rmSync('dist', { recursive: true, force: true });
for (const generator of readdirSync('scripts/generate')) await import(`./generate/${generator}`);

const [inCommand, inLibrary] = await Promise.all([
  bundleCli(drivers, { isReadable, isRelease }),
  isRelease && bundlePortableLibraries(drivers),
  isRelease && import('./bundle-types.js').then(({ bundleTypes }) => bundleTypes()),
  bundleLibrary(isRelease),
]);
if (isRelease) writeNotices([...inCommand, ...inLibrary]);
