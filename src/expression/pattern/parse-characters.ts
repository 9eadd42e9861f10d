import type { PatternCursor } from './cursor.js';
import type { Flavor } from './flavors.js';
import { ANY_CHARACTER, characterSource } from './pattern-tree.js';

/** One code point, or the source of a set of them. */
type Member = number | string;

const CONTROLS: Readonly<Record<string, number>> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13, e: 27 };
const UNCLOSED = 'a [ is never closed; write \\[ for the character itself';

export function sourceOf(member: Member): string {
  return typeof member === 'number' ? characterSource(member) : member;
}

/** Reads what follows a backslash, other than an anchor. */
export function parseEscape(cursor: PatternCursor, flavor: Flavor): Member {
  const numbered = parseCodePoint(cursor, flavor);
  if (numbered !== undefined) return numbered <= 0x10ffff ? numbered : cursor.fail('there is no such character');
  const property = cursor.take(/^([pP])(?:\{([\w=]+)\}|([A-Z]))/);
  if (property) return propertySource(cursor, property[1]!, property[2] ?? property[3]!);
  const character = cursor.next('it ends with a backslash; write \\\\ for the character itself');
  if (!/[a-zA-Z\d]/.test(character)) return character.codePointAt(0)!;
  const shorthand = flavor.shorthands[character.toLowerCase()];
  if (shorthand !== undefined) return character < 'a' ? `[^${shorthand}]` : `[${shorthand}]`;
  if (/[\dk]/.test(character)) {
    cursor.fail("back-references are not supported, since they can't be matched in linear time");
  }
  return CONTROLS[character] ?? cursor.fail(`\\${character} is no known escape`);
}

function parseCodePoint(cursor: PatternCursor, flavor: Flavor): number | undefined {
  const pair = cursor.take(/^u([dD][89abAB][\da-fA-F]{2})\\u([dD][c-fC-F][\da-fA-F]{2})/);
  if (pair) return String.fromCharCode(Number(`0x${pair[1]}`), Number(`0x${pair[2]}`)).codePointAt(0);
  const hex =
    cursor.take(/^[ux]\{([\da-fA-F]+)\}/) ??
    cursor.take(/^u([\da-fA-F]{4})/) ??
    cursor.take(/^U([\da-fA-F]{8})/) ??
    cursor.take(flavor.posixClasses ? /^x([\da-fA-F]+)/ : /^x([\da-fA-F]{2})/);
  if (hex) return Number.parseInt(hex[1]!, 16);
  const octal = cursor.take(/^0[0-7]{0,2}/);
  if (octal) return Number.parseInt(octal[0], 8);
  const control = cursor.take(/^c[a-zA-Z]/);
  return control ? control[0].charCodeAt(1) % 32 : undefined;
}

function propertySource(cursor: PatternCursor, letter: string, name: string): string {
  for (const property of [name, `Script=${name}`]) {
    try {
      return new RegExp(`\\${letter}{${property}}`, 'u').source;
    } catch {
      // Other engines name a script without `Script=`, so that is tried next.
    }
  }
  return cursor.fail(`${name} is no Unicode property`);
}

/** Reads what follows a `[`. */
export function parseBrackets(cursor: PatternCursor, flavor: Flavor, negationSkipsNewline: boolean): string {
  const negated = cursor.take(/^\^/) !== null;
  const sources: string[] = [];
  while ((flavor.posixClasses && sources.length === 0) || !cursor.take(/^\]/)) {
    const low = parseMember(cursor, flavor);
    if (typeof low === 'string' || !cursor.take(/^-(?!\])/)) {
      sources.push(sourceOf(low));
      continue;
    }
    const high = parseMember(cursor, flavor);
    if (typeof high === 'string' || high < low) {
      cursor.fail('a range must run from one character to a later one; put a plain - last in the brackets');
    }
    sources.push(`[${sourceOf(low)}-${sourceOf(high)}]`);
  }
  if (negated && negationSkipsNewline) sources.push('\\n');
  const members = sources.join('|') || '[]';
  return negated ? `(?!${members})${ANY_CHARACTER}` : members;
}

function parseMember(cursor: PatternCursor, flavor: Flavor): Member {
  if (flavor.posixClasses) {
    const name = cursor.take(/^\[:(\w*):\]/)?.[1];
    if (name !== undefined) return `[${flavor.posixClasses.get(name) ?? cursor.fail(`[:${name}:] is no known class`)}]`;
    const element = cursor.take(/^\[([.=])(.)\1\]/su);
    if (element) return element[2]!.codePointAt(0)!;
    if (cursor.sees(/^\[([.=])[\w-]+\1\]/)) cursor.fail('named collating elements are not supported');
  }
  const character = cursor.next(UNCLOSED);
  return character === '\\' ? parseEscape(cursor, flavor) : character.codePointAt(0)!;
}
