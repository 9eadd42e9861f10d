// The source names a setting by its flag. The library's caller has no flags, so its build names the option instead.
// Only string literals are rewritten, and before they run, so no value or file name of a user's can be.
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import jsTokens from 'js-tokens';

/** The flags whose option is not simply their name in camel case. */
const RENAMED = {
  '--alias': 'reading.aliases',
  '--no-header': 'reading.header: false',
  '--no-escape-formulas': 'escapeFormulas: false',
  '--max-record-size': 'limits.recordBytes',
  '--max-columns': 'limits.columns',
  '--max-json-depth': 'limits.jsonDepth',
  '--max-rules-size': 'limits.rulesBytes',
  '--max-expression-depth': 'limits.expressionDepth',
};
/** By prefix, the interfaces that declare the other options. */
const INTERFACES = [
  ['', 'src/run/options.ts', 'RunOptions'],
  ['', 'src/config/select-tests.ts', 'Selection'],
  ['reading.', 'src/data/reading-options.ts', 'ReadingOptions'],
];

const FLAG = /(?<![\w-])--[a-z]+(?:-[a-z]+)*/;
const NUMBER_OR_QUOTED = String.raw`\d+\b|'[ *]?'|"\\?'"`;
const BARE = String.raw`[.,](?= |$)|%s|(?:dbt|replace|\w+[_/]\w+)\b`;
const FLAG_AND_VALUE = new RegExp(`(${FLAG.source})(?: (${NUMBER_OR_QUOTED})| (${BARE}))?`, 'g');

/** By flag, the option as a caller writes it. */
export function optionsByFlag() {
  const declared = INTERFACES.flatMap(([prefix, file, name]) => {
    const [body] = readFileSync(file, 'utf8').match(new RegExp(`interface ${name} .*?\n}`, 's'));
    const names = body.match(/(?<=^ {2}readonly )\w+/gm);
    return names.map((option) => [`--${option.replaceAll(/[A-Z]/g, '-$&').toLowerCase()}`, prefix + option]);
  });
  return new Map([...declared, ...Object.entries(RENAMED)]);
}

export function withOptionNames(source, options) {
  const rename = (whole, flag, written, bare) => {
    if (!options.has(flag)) return whole;
    const value = written ?? (bare && `\\'${bare}\\'`);
    return `\\\`${options.get(flag)}${value ? `: ${value}` : ''}\\\``;
  };
  return Array.from(jsTokens(source), ({ type, value }) => {
    if (!/String|Template/.test(type)) return value;
    const end = /Head|Middle/.test(type) ? -2 : -1;
    return value[0] + value.slice(1, end).replaceAll(FLAG_AND_VALUE, rename) + value.slice(end);
  }).join('');
}

/** By absolute path, the text for the library's build of each file that has a flag. */
export function sourcesWithOptionNames() {
  const options = optionsByFlag();
  const paths = readdirSync('src', { recursive: true }).filter((path) => /^(?!cli|wasm.assembly).*\.ts$/.test(path));
  return new Map(
    paths.flatMap((path) => {
      const source = readFileSync(resolve('src', path), 'utf8');
      return source.includes('--') && FLAG.test(source)
        ? [[resolve('src', path), withOptionNames(source, options)]]
        : [];
    }),
  );
}
