// Gathers the licences of the packages whose code is copied into dist/.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Parts of its standard library are compiled into the WebAssembly. */
const COMPILER = 'node_modules/assemblyscript';

/** @param inputs The files that went into any bundle. */
export function writeNotices(inputs) {
  const folders = inputs.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
  const notices = [...new Set([...folders, COMPILER])].map(noticeOf).sort();
  const heading = "rowgate's command and some builds of its library hold code from these packages.";
  writeFileSync('dist/THIRD-PARTY-NOTICES.txt', `${[heading, ...notices].join(`\n\n${'='.repeat(80)}\n`)}\n`);
}

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice|copyright)/i.test(file))
    .map((file) => readFileSync(join(folder, file), 'utf8').trim());
  if (texts.length === 0) texts.push(`By ${author?.name ?? author ?? 'its authors'}. The package has no licence file.`);
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}
