import type { Spans } from '../../data/batch.js';
import { UNUSUAL } from '../../data/batch.js';
import type { Value } from '../../data/value.js';
import { compileLike, compileRegex, type Matcher } from '../../expression/pattern/pattern.js';
import type { Typed } from '../../expression/tree.js';
import { kernels } from '../../wasm/heap.js';
import { placeSpans } from '../../wasm/spans.js';
import { toNumber } from '../records/number-reading.js';
import type { Records } from '../records/records.js';
import { ByteSet } from './byte-set.js';
import { allOf, FALSE, NULL, TRUE, type TruthKernel, UNSURE, UNSURE_TEXT, writing } from './kernel.js';
import { compileComparable, compileNumber, constantNumbers } from './number-kernel.js';
import { compileText, isPlainText, isText } from './text-kernel.js';
import { compareTexts } from './text-loops.js';

/** The outcome for less, equal and greater. */
type Outcomes = readonly [number, number, number];

const OUTCOMES: Readonly<Record<string, Outcomes>> = {
  '=': [FALSE, TRUE, FALSE],
  '<>': [TRUE, FALSE, TRUE],
  '<': [TRUE, FALSE, FALSE],
  '<=': [TRUE, TRUE, FALSE],
  '>': [FALSE, FALSE, TRUE],
  '>=': [FALSE, TRUE, TRUE],
};

/** The kernel of a call that turns numbers or texts into a truth, if it has one. */
export function compileComparison(name: string, args: readonly Typed[]): TruthKernel | undefined {
  const [value, ...rest] = args;
  if (value === undefined) return undefined;
  const outcomes = OUTCOMES[name];
  if (outcomes) return comparison(args, outcomes);
  if (name === 'is_null') return isNull(value);
  const constants = allOf(rest, (arg) => (arg.kind === 'constant' ? arg.value : undefined));
  if (constants === undefined) return undefined;
  if (name === 'in') return isText(value.type) ? inTexts(value, constants) : inNumbers(args, constants);
  return matches(name, value, constants);
}

function comparison(args: readonly Typed[], outcomes: Outcomes): TruthKernel | undefined {
  const [less, equal, greater] = outcomes;
  if (less === greater && args.every((arg) => isText(arg.type))) {
    const [left, right] = allOf(args, compileText) ?? [];
    return (
      left &&
      right &&
      writing((records, out) => compareTexts(left(records), right(records), equal, out, records.length))
    );
  }
  const [left, right] = compileComparable(args) ?? [];
  if (left === undefined || right === undefined) return undefined;
  const [, last] = args;
  const isFixed =
    last?.kind === 'constant' && args.every(({ type }) => (type.kind === 'float') === (last.type.kind === 'float'));
  const fixed = isFixed ? constantNumbers(last.value) : undefined;
  return writing((records, out, wasm) => {
    const a = left(records);
    const b = fixed ? fixed(4, records.temporary) : right(records);
    const scale = Math.max(a.scale, b.scale);

    wasm.compareNumbers(
      a.values.byteOffset,
      10 ** (scale - a.scale),
      b.values.byteOffset,
      10 ** (scale - b.scale),
      fixed ? 1 : 0,
      less,
      equal,
      greater,
      records.length,
      out.byteOffset,
    );
  });
}

/** The caller's own strings, where they are the values, so that they need not be encoded. */
function stringsOf(node: Typed, records: Records): readonly (string | null)[] | undefined {
  if (!isPlainText(node.type)) return undefined;
  if (node.kind === 'cast') return stringsOf(node.arg, records);
  return node.kind === 'column' ? records.column(node.name).source.strings?.() : undefined;
}

/** Tests each entry of a dictionary once, in place of each row. False if the value is no such column. */
function testEntries(
  node: Typed,
  records: Records,
  out: Uint8Array,
  test: (entries: Spans, out: Uint8Array) => void,
): boolean {
  if (!isPlainText(node.type)) return false;
  if (node.kind === 'cast') return testEntries(node.arg, records, out, test);
  const dictionary = node.kind === 'column' ? records.column(node.name).source.dictionary?.() : undefined;
  if (dictionary === undefined) return false;
  const { length } = dictionary.entries.starts;
  const truths = records.temporary.bytes(length + 1).subarray(1);
  test(placeSpans(dictionary.entries, length, records.temporary), truths);
  kernels()!.pickTruths(truths.byteOffset, dictionary.picks.byteOffset, out.length, out.byteOffset);
  return true;
}

function isNull(value: Typed): TruthKernel | undefined {
  const text = compileText(value);
  if (text) {
    return writing((records, out, wasm) => {
      const strings = stringsOf(value, records);
      if (strings) for (let row = 0; row < strings.length; row++) out[row] = strings[row] === null ? TRUE : FALSE;
      else wasm.findNullTexts(text(records).starts.byteOffset, records.length, out.byteOffset);
    });
  }
  const numbers = compileNumber(value);
  return (
    numbers &&
    writing((records, out, wasm) =>
      wasm.findNullNumbers(numbers(records).values.byteOffset, records.length, out.byteOffset),
    )
  );
}

function inTexts(value: Typed, list: readonly Value[]): TruthKernel | undefined {
  const text = compileText(value);
  if (text === undefined || !list.every((item) => item === null || typeof item === 'string')) return undefined;
  const set = new ByteSet(list.filter((item) => item !== null));
  const absent = list.includes(null) ? NULL : FALSE;
  const members = new Set(list);
  return writing((records, out) => {
    if (testEntries(value, records, out, (entries, truths) => set.test(entries, absent, truths, records.temporary)))
      return;
    const strings = stringsOf(value, records);
    if (strings === undefined) return set.test(text(records), absent, out, records.temporary);
    for (let row = 0; row < strings.length; row++) {
      const cell = strings[row] as string | null;
      out[row] = cell === null ? NULL : members.has(cell) ? TRUE : absent;
    }
  });
}

function inNumbers(args: readonly Typed[], list: readonly Value[]): TruthKernel | undefined {
  const [numbers] = compileComparable(args) ?? [];
  const floats = args.map(({ type }) => type.kind === 'float');
  if (numbers === undefined || floats.some((float) => float !== floats[0])) return undefined;
  const absent = list.includes(null) ? NULL : FALSE;
  const sets: Set<number>[] = [];
  return writing((records, out) => {
    const { values, scale } = numbers(records);
    sets[scale] ??= new Set(list.map((item) => toNumber(item, scale)));
    const set = sets[scale];
    for (let row = 0; row < records.length; row++) {
      const number = values[row]!;
      if (number < UNUSUAL) out[row] = set.has(number) ? TRUE : absent;
      else out[row] = number === UNUSUAL ? UNSURE : NULL;
    }
  });
}

function matches(name: string, value: Typed, constants: readonly Value[]): TruthKernel | undefined {
  const text = compileText(value);
  const matcher = matcherOf(name, constants);
  if (text === undefined || matcher === undefined) return undefined;
  return writing((records, out) => {
    if (testEntries(value, records, out, (entries, truths) => matcher.testSpans(entries, truths.length, truths)))
      return;
    const spans = text(records);
    matcher.testSpans(spans, records.length, out);
    if (value.kind === 'column' && spans.starts === records.column(value.name).spans().starts) return;
    for (let row = 0; row < records.length; row++) if (spans.starts[row] === UNSURE_TEXT) out[row] = UNSURE;
  });
}

function matcherOf(name: string, [pattern, option]: readonly Value[]): Matcher | undefined {
  if (typeof pattern !== 'string' || typeof option !== 'string') return undefined;
  if (name === 'regexp_like') return compileRegex(pattern, option);
  return name === 'like' || name === 'ilike' ? compileLike(pattern, option, name === 'ilike') : undefined;
}
