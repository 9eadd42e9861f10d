import { hash } from 'node:crypto';
import { BOOLEAN, INTEGER, TEXT } from '../../data/data-type.js';
import { TestError } from '../../data/errors.js';
import { asText } from '../binding/coerce.js';
import { constant } from '../binding/types.js';
import { compileSplitter } from '../pattern/replace-matches.js';
import { RowFault, type Typed } from '../tree.js';
import { type FunctionDefinition, MANY, signature, strict } from './definition.js';

const MAX_BUILT_LENGTH = 2 ** 24;

function checkLength(length: number): void {
  if (length > MAX_BUILT_LENGTH) throw new RowFault(`the text would be longer than ${MAX_BUILT_LENGTH} characters`);
}

export function codePointCount(text: string): number {
  let count = 0;
  for (let at = 0; at < text.length; at += text.codePointAt(at)! > 0xffff ? 2 : 1) count++;
  return count;
}

function slice(text: string, start: number, end?: number): string {
  return [...text].slice(start, end).join('');
}

/** Maps one character to one, as PostgreSQL does: `upper('ß')` is not `SS`, and Σ ignores its place in the word. */
export function changeCharacter(character: string, change: (text: string) => string): string {
  const changed = change(character);
  return changed.length === character.length ? changed : character;
}

function changeCase(change: (text: string) => string): FunctionDefinition {
  const changeOne = (character: string): string => changeCharacter(character, change);
  return {
    ...signature([TEXT], TEXT),
    compile: strict(([text]: [string]) =>
      /^[ -~]*$/.test(text) ? change(text) : Array.from(text, changeOne).join(''),
    ),
  };
}

function trimming(leading: boolean, trailing: boolean): FunctionDefinition {
  return {
    ...signature([TEXT, TEXT], TEXT, 1),
    compile: strict(([text, characters = ' ']: [string, string?]) => {
      const unwanted = new Set(characters);
      const points = [...text];
      const kept = (point: string): boolean => !unwanted.has(point);
      if (!points.some(kept)) return '';
      return points
        .slice(leading ? points.findIndex(kept) : 0, trailing ? points.findLastIndex(kept) + 1 : undefined)
        .join('');
    }),
  };
}

function padding(join: (text: string, pad: string) => string): FunctionDefinition {
  return {
    ...signature([TEXT, INTEGER, TEXT], TEXT, 1),
    compile: strict(([text, width, fill = ' ']: [string, bigint, string?]) => {
      const missing = Number(width) - codePointCount(text);
      if (missing <= 0 || fill === '') return slice(text, 0, Math.max(Number(width), 0));
      checkLength(Number(width));
      const points = codePointCount(fill);
      return join(text, fill.repeat(Math.floor(missing / points)) + slice(fill, 0, missing % points));
    }),
  };
}

const joinsText: FunctionDefinition['resolve'] = (args, clock) => ({
  args: args.map((arg) => asText(arg, clock)),
  type: TEXT,
});

/** PostgreSQL's `concat` writes a boolean as `t` or `f`, where `||` and a cast write the whole word. */
const concatenates: FunctionDefinition['resolve'] = (args, clock) => ({
  args: args.map((arg): Typed => {
    const text = asText(arg, clock);
    if (arg.type.kind !== 'boolean') return text;
    return { kind: 'call', name: 'left', args: [text, constant(1n, INTEGER)], type: TEXT };
  }),
  type: TEXT,
});

export const TEXT_FUNCTIONS = {
  '||': { arity: [2, 2], resolve: joinsText, compile: strict(([a, b]: [string, string]) => a + b) },
  concat: {
    arity: [1, MANY],
    resolve: concatenates,
    compile(call, context) {
      const args = call.args.map(context.compile);
      return (read) => args.map((arg) => arg(read) ?? '').join('');
    },
  },
  concat_ws: {
    arity: [2, MANY],
    resolve: concatenates,
    compile(call, context) {
      const args = call.args.map(context.compile);
      return (read) => {
        const [separator, ...parts] = args.map((arg) => arg(read));
        return typeof separator === 'string' ? parts.filter((part) => part !== null).join(separator) : null;
      };
    },
  },
  length: { ...signature([TEXT], INTEGER), compile: strict(([text]: [string]) => BigInt(codePointCount(text))) },
  lower: changeCase((text) => text.toLowerCase()),
  upper: changeCase((text) => text.toUpperCase()),
  initcap: {
    ...signature([TEXT], TEXT),
    compile: strict(([text]: [string]) =>
      text.replaceAll(/[\p{Alphabetic}\p{Nd}]+/gu, (word) =>
        Array.from(word, (character, at) =>
          changeCharacter(character, (one) => (at === 0 ? one.toUpperCase() : one.toLowerCase())),
        ).join(''),
      ),
    ),
  },
  trim: trimming(true, true),
  ltrim: trimming(true, false),
  rtrim: trimming(false, true),
  lpad: padding((text, pad) => pad + text),
  rpad: padding((text, pad) => text + pad),
  substring: {
    ...signature([TEXT, INTEGER, INTEGER], TEXT, 1),
    compile: strict(([text, from, count]: [string, bigint, bigint?]) => {
      if (count !== undefined && count < 0n) throw new RowFault("a substring's length can't be negative");
      const end = count === undefined ? undefined : Math.max(Number(from + count) - 1, 0);
      return slice(text, Math.max(Number(from) - 1, 0), end);
    }),
  },
  left: {
    ...signature([TEXT, INTEGER], TEXT),
    compile: strict(([text, count]: [string, bigint]) => slice(text, 0, Number(count))),
  },
  right: {
    ...signature([TEXT, INTEGER], TEXT),
    compile: strict(([text, count]: [string, bigint]) => (count === 0n ? '' : slice(text, Number(-count)))),
  },
  reverse: { ...signature([TEXT], TEXT), compile: strict(([text]: [string]) => [...text].reverse().join('')) },
  replace: {
    ...signature([TEXT, TEXT, TEXT], TEXT),
    compile: strict(([text, from, to]: [string, string, string]) => {
      const pieces = from === '' ? [text] : text.split(from);
      checkLength((pieces.length - 1) * (to.length - from.length));
      return pieces.join(to);
    }),
  },
  regexp_replace: {
    ...signature([TEXT, TEXT, TEXT, TEXT], TEXT, 1),
    compile(call, context) {
      const [pattern, replacement, flags = ''] = call.args.slice(1).map((arg) => {
        if (arg.kind === 'constant' && typeof arg.value === 'string') return arg.value;
        throw new TestError('regexp_replace() takes quoted text as its pattern, replacement and flags.');
      }) as [string, string, string?];
      if (replacement.includes('\\'))
        throw new TestError("regexp_replace() takes no \\ in its replacement. A singular test's SQL may.");
      const split = compileSplitter(pattern, flags);
      return strict(([text]: [string]) => {
        const pieces = split(text);
        checkLength((pieces.length - 1) * replacement.length);
        return pieces.join(replacement);
      })(call, context);
    },
  },
  translate: {
    ...signature([TEXT, TEXT, TEXT], TEXT),
    compile: strict(([text, from, to]: [string, string, string]) => {
      const targets = [...to];
      // Reversed, so that the first of a repeated character counts.
      const changes = new Map(Array.from(from, (character, at) => [character, targets[at] ?? ''] as const).reverse());
      return Array.from(text, (character) => changes.get(character) ?? character).join('');
    }),
  },
  repeat: {
    ...signature([TEXT, INTEGER], TEXT),
    compile: strict(([text, count]: [string, bigint]) => {
      checkLength(text.length * Number(count));
      return text === '' || count < 0n ? '' : text.repeat(Number(count));
    }),
  },
  md5: {
    ...signature([TEXT], TEXT),
    compile: strict(([text]: [string]) => hash('md5', text)),
  },
  strpos: {
    ...signature([TEXT, TEXT], INTEGER),
    compile: strict(([text, sought]: [string, string]) => {
      const at = text.indexOf(sought);
      return at < 0 ? 0n : BigInt(codePointCount(text.slice(0, at)) + 1);
    }),
  },
  split_part: {
    ...signature([TEXT, TEXT, INTEGER], TEXT),
    compile: strict(([text, separator, place]: [string, string, bigint]) => {
      if (place === 0n) throw new RowFault('split_part counts from 1, not 0');
      return (separator === '' ? [text] : text.split(separator)).at(Number(place > 0n ? place - 1n : place)) ?? '';
    }),
  },
  starts_with: {
    ...signature([TEXT, TEXT], BOOLEAN),
    compile: strict(([text, prefix]: [string, string]) => text.startsWith(prefix)),
  },
} satisfies Record<string, FunctionDefinition>;
