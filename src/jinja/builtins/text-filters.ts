import { fail } from '../jinja-error.js';
import { bounded, joined, repeated, scanned, spend } from '../limits.js';
import { type Methods, sorted } from '../python/collections.js';
import { replaceEach } from '../python/format.js';
import { characters, lengthOf } from '../python/operators.js';
import { capitalize, center, replace, sliced, splitLines, strip } from '../python/strings.js';
import {
  Dict,
  expectInteger,
  expectText,
  isTrue,
  iterate,
  own,
  repr,
  str,
  Tuple,
  Undefined,
  type Value,
  wrongType,
} from '../values.js';

const ENTITIES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&#34;',
  "'": '&#39;',
};
const NAMED_ENTITIES: Readonly<Record<string, string>> = {
  amp: '&',
  lt: '<',
  gt: '>',
  quot: '"',
  apos: "'",
  nbsp: '\xa0',
};

function escapeHtml(text: string): string {
  return replaceEach(text, /[&<>"']/g, ([character]) => ENTITIES[character]!);
}

function stripTags(text: string): string {
  const plain = text.replaceAll(/<!--.*?(-->|$)|<[^>]*(>|$)/gs, (all, a, b) => (a || b ? '' : all));
  return replaceEach(
    plain.trim().replaceAll(/\s+/g, ' '),
    /&(?:#(\d{1,6}|x[\da-f]{1,5})|(\w+));/gi,
    ([all, code, name]) => (code ? String.fromCodePoint(Number(`0${code}`)) : (own(NAMED_ENTITIES, name!) ?? all)),
  );
}

export function indentationOf(width: Value): string {
  return typeof width === 'string' ? width : repeated(' ', expectInteger(width));
}

function indent(text: string, width: Value = 4n, first: Value = false, blank: Value = false): string {
  const margin = indentationOf(width);
  let count = 0;
  return joined(
    splitLines(`${text}\n`),
    '\n',
    (line) => ((count++ === 0 ? isTrue(first) : line || isTrue(blank)) ? margin : '') + line,
  );
}

function truncate(
  text: string,
  length: Value = 255n,
  cutsWords: Value = false,
  end: Value = '...',
  leeway: Value = null,
): string {
  const room = expectInteger(length) - lengthOf(end);
  if (room < 0) fail('truncate() needs room for its ending.');
  if (lengthOf(text) <= expectInteger(length) + expectInteger(leeway ?? 5n)) return text;
  const kept = sliced(characters(text), 0, room);
  return (isTrue(cutsWords) || !kept.includes(' ') ? kept : kept.slice(0, kept.lastIndexOf(' '))) + expectText(end);
}

function wordWrap(
  text: string,
  size: Value = 79n,
  breaksWords: Value = true,
  newline: Value = null,
  breaksAtHyphens: Value = true,
): string {
  const width = expectInteger(size);
  if (width < 1) fail('wordwrap() needs a width above zero.');
  const boundary = isTrue(breaksAtHyphens) ? /([ \t]+)|(?<=\p{L}{2}-)(?=\p{L}-?\p{L})/u : /([ \t]+)/;
  const wrap = (paragraph: string): string[] => {
    spend(paragraph.length);
    const lines = [''];
    for (let word of paragraph.split(boundary).filter(Boolean)) {
      while (lines.at(-1)!.length + word.length > width) {
        const isLong = word.length > width;
        if (isLong && !isTrue(breaksWords) && lines.at(-1) === '') break;
        const room = isLong && isTrue(breaksWords) ? Math.max(0, width - lines.at(-1)!.length) : 0;
        lines.push(lines.pop() + word.slice(0, room), '');
        word = word.slice(room);
      }
      if (lines.length === 1 || lines.at(-1) !== '' || word.trim() !== '') lines.push(lines.pop() + word);
    }
    const written = lines.map((line) => line.trimEnd()).filter(Boolean);
    return written.length > 0 ? written : [''];
  };
  return joined(splitLines(text).flatMap(wrap), expectText(newline ?? '\n'), String);
}

const HOST = String.raw`(?:https?://|www\.)(?:[\w%-]+\.)*(?:[a-z]{2,63}|xn--[\w%]{2,59})|(?:[\w%-]{2,63}\.)+(?:com|net|int|edu|gov|org|info|mil)|https?://(?:\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:]+\])`;
/** A longer word is not taken for an address, which bounds the patterns' backtracking. */
const LONGEST_ADDRESS = 2000;

/** Turns each web or mail address into an HTML link. The punctuation around it stays outside. */
function linkAddresses(
  text: string,
  limit: Value = null,
  noFollow: Value = false,
  target: Value = null,
  rel: Value = null,
): string {
  const relations = new Set([...str(rel ?? '').split(/\s+/), isTrue(noFollow) ? 'nofollow' : '', 'noopener']);
  const attributes = xmlAttributes(
    new Dict([
      ['rel', [...relations].sort().join(' ').trim()],
      ['target', target || null],
    ]),
  );
  const webAddress = new RegExp(String.raw`^(?:${HOST})(?::\d{1,5})?(?:[/?#]\S*)?$`, 'i');
  return replaceEach(escapeHtml(text), /\S+/g, ([word]) => {
    if (word.length > LONGEST_ADDRESS) return word;
    spend(word.length ** 2 / 64);
    let [, before, address = '', after = ''] = /^((?:\(|&lt;)*)(.*?)((?:[).,]|&gt;)*)$/.exec(word)!;
    while (after.includes(')') && address.split('(').length > address.split(')').length) {
      const end = after.indexOf(')') + 1;
      [address, after] = [address + after.slice(0, end), after.slice(end)];
    }
    const mail = /^(?:mailto:|(?!www\.|@|.*:))(\S+@\w[\w.-]*\.\w+)$/.exec(address)?.[1];
    if (!webAddress.test(address)) return mail ? `${before}<a href="mailto:${mail}">${mail}</a>${after}` : word;
    const isCut = limit !== null && address.length > expectInteger(limit);
    const shown = isCut ? `${address.slice(0, expectInteger(limit))}...` : address;
    return `${before}<a href="${/^https?:\/\//.test(address) ? '' : 'https://'}${address}"${attributes}>${shown}</a>${after}`;
  });
}

/** Filters that work on their value's text. */
export const TEXT_FILTERS: Methods<string> = {
  capitalize: ['', capitalize],
  center: ['width?', (text, width = 80n) => center(text, expectInteger(width))],
  e: ['', escapeHtml],
  escape: ['', escapeHtml],
  forceescape: ['', escapeHtml],
  indent: ['width?, first?, blank?', indent],
  lower: ['', (text) => bounded(text.toLowerCase())],
  replace: [
    'old, new, count?',
    (text, old, by, count = null) => replace(text, str(old), str(by), expectInteger(count ?? -1n)),
  ],
  safe: ['', (text) => text],
  string: ['', (text) => text],
  striptags: ['', stripTags],
  title: ['', (text) => replaceEach(text, /[^-\s({[<]+/g, ([word]) => capitalize(word))],
  trim: ['chars?', (text, removed = null) => strip(text, removed)],
  truncate: ['length?, killwords?, end?, leeway?', truncate],
  upper: ['', (text) => bounded(text.toUpperCase())],
  urlize: ['trim_url_limit?, nofollow?, target?, rel?', linkAddresses],
  wordcount: ['', (text) => BigInt(iterate(text.match(/[\p{L}\p{N}_]+/gu) ?? []).length)],
  wordwrap: ['width?, break_long_words?, wrapstring?, break_on_hyphens?', wordWrap],
};

function percentEncoded(value: Value, unsafe: RegExp): string {
  return replaceEach(str(value), unsafe, ([character]) =>
    Buffer.from(character).toString('hex').toUpperCase().replaceAll(/../g, '%$&'),
  );
}

export function urlEncode(value: Value): string {
  if (!(value instanceof Dict || value instanceof Tuple || Array.isArray(value)))
    return percentEncoded(value, /[^\w./~-]/gu);
  const encode = (part: Value): string => percentEncoded(part, /[^\w.~ -]/gu).replaceAll(' ', '+');
  const pairs: readonly (readonly Value[])[] = value instanceof Dict ? value.entries() : iterate(value).map(iterate);
  return joined(pairs, '&', (pair) => joined(pair, '=', encode));
}

export function xmlAttributes(value: Value, leadingSpace: Value = true): string {
  const pairs = value instanceof Dict ? value.entries() : wrongType(value, 'a dictionary');
  const given = pairs.filter(([, item]) => item !== null && !(item instanceof Undefined));
  const text = joined(given, ' ', ([key, item]) => {
    if (/[\s/>=]/.test(expectText(key))) fail(`${repr(key)} is not an attribute's name.`);
    return `${escapeHtml(str(key))}="${escapeHtml(str(item))}"`;
  });
  return text && isTrue(leadingSpace) ? ` ${text}` : text;
}

/** Python's `pprint` sorts keys. It also breaks long values into lines, which this does not. */
export function prettyPrint(value: Value): string {
  const ordered = (item: Value): Value => {
    spend(1);
    if (Array.isArray(item)) return item.map(ordered);
    if (!(item instanceof Dict)) return item;
    return new Dict(sorted(item.keys(), (key) => key, false).map((key) => [key, ordered(item.get(key)!)]));
  };
  return scanned(repr(ordered(value)));
}
