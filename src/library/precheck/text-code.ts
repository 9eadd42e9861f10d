// Generated tests of one value against a pattern or a list, which are most of what a precheck costs.
import { type Code, js, type Program } from '../../data/code.js';
import type { Pattern } from '../../expression/pattern/pattern.js';
import type { Plain } from './plain-values.js';

/** Up to this many, comparing with each in turn is quicker than a Set. */
const FEW_ITEMS = 12;
const SLOT_BITS = 8;
const MOST_TRIED_FACTORS = 200;

type Values = Pick<Program, 'use'>;

/** Whether a text matches from its start. Most do, and V8 notes down each match, so it looks for the opposite. */
export function matchesFromStart(text: Code, { source }: RegExp, program: Values): Code {
  return js`!${program.use(new RegExp(`^(?!${source})`))}.test(${text})`;
}

export function matches(text: Code, pattern: Pattern, program: Values): Code {
  const exactly = js`${program.use(pattern)}.test(${text})`;
  const native = pattern.native();
  if (native === undefined) return exactly;
  const { regExp, longest, isAnchored } = native;
  const quickly = isAnchored ? matchesFromStart(text, regExp, program) : js`${program.use(regExp)}.test(${text})`;
  return js`(${text}.length <= ${longest} && ${quickly} || ${exactly})`;
}

export function isAmong(value: Code, items: readonly Plain[], program: Values): Code {
  const table = textTable(items);
  if (table) {
    const slot = js`Math.imul(${table.sample.code(value)}, ${table.factor}) >>> ${32 - SLOT_BITS}`;
    return js`(typeof ${value} === 'string' && ${value}.length > 0 && ${program.use(table.slots)}[${slot}] === ${value})`;
  }
  if (items.length > FEW_ITEMS) return js`${program.use(new Set(items))}.has(${value})`;
  return js`(${items.map((item) => js`${value} === ${item} ||`)} false)`;
}

/** A number made from a little of a text, here and in generated code. */
interface Sample {
  of(text: string): number;
  code(text: Code): Code;
}

/** The cheapest first. */
const SAMPLES: readonly Sample[] = [
  { of: (text) => text.length, code: (text) => js`${text}.length` },
  {
    of: (text) => text.length + (text.charCodeAt(0) << 8),
    code: (text) => js`${text}.length + (${text}.charCodeAt(0) << 8)`,
  },
  {
    of: (text) => text.length + (text.charCodeAt(0) << 8) + (text.charCodeAt(text.length - 1) << 16),
    code: (text) => js`${text}.length + (${text}.charCodeAt(0) << 8) + (${text}.charCodeAt(${text}.length - 1) << 16)`,
  },
];

/** Gives each text a slot of its own, if it can. One comparison then does for many, each of which may be mispredicted. */
function textTable(items: readonly Plain[]): { sample: Sample; factor: number; slots: string[] } | undefined {
  const texts = items.filter((item): item is string => typeof item === 'string' && item !== '');
  if (texts.length < Math.max(items.length, 3) || texts.length > 2 ** SLOT_BITS / 4) return undefined;
  const tellsApart = (numberOf: Sample['of']): boolean => new Set(texts.map(numberOf)).size === texts.length;
  const sample = SAMPLES.find(({ of }) => tellsApart(of));
  for (let tried = 1; sample && tried <= MOST_TRIED_FACTORS; tried++) {
    const factor = Math.imul(tried, 0x9e3779b1) | 1;
    const slotOf = (text: string): number => Math.imul(sample.of(text), factor) >>> (32 - SLOT_BITS);
    if (!tellsApart(slotOf)) continue;
    const slots = Array.from({ length: 2 ** SLOT_BITS }, () => '');
    // As a property's name, a text is interned, and so are the short strings of JSON.parse. They then compare as pointers.
    for (const text of texts) slots[slotOf(text)] = Object.keys({ [text]: true })[0]!;
    return { sample, factor, slots };
  }
  return undefined;
}
