import type { Spans } from '../../../data/batch.js';
import type { Call } from '../../../expression/functions/definition.js';
import { compileLike, compileRegex, type Matcher } from '../../../expression/pattern/pattern.js';
import type { Typed } from '../../../expression/tree.js';
import { placeSpans } from '../../../wasm/spans.js';
import type { Records } from '../../records/records.js';
import { ByteSet } from '../byte-set.js';
import { isPlainColumn } from '../inferred.js';
import {
  type CallKernels,
  type Compiler,
  constantOf,
  NULL,
  TRUE,
  type TruthKernel,
  UNSURE,
  writing,
} from '../kernel.js';
import { numbersToTruths } from '../numbers.js';
import { findNullTexts, measureTexts } from '../texts.js';
import { truthTable } from '../truths.js';

const UNLESS_UNSURE = truthTable((truth, isNull) => (isNull === UNSURE ? UNSURE : truth));

/** The column whose cells are the node's values, if there is one. */
function columnOf(node: Typed): string | undefined {
  if (node.kind !== 'cast') return isPlainColumn(node) ? node.name : undefined;
  const { type } = node;
  return type.kind === 'text' && type.maxLength === undefined && !type.uuid ? columnOf(node.arg) : undefined;
}

/** The caller's own strings, where they are the values, so that they need not be encoded. */
export function stringsOf(node: Typed, records: Records): readonly (string | null)[] | undefined {
  const name = columnOf(node);
  return name === undefined ? undefined : records.column(name).source.strings?.();
}

/** Tests the node's texts. Those of a dictionary are tested once for each entry, and not for each row. */
function testing(
  node: Typed,
  compile: Compiler,
  test: (texts: Spans, out: Uint8Array, records: Records) => void,
): TruthKernel {
  const [texts, name] = [compile.texts(node), columnOf(node)];
  return writing((records, out, wasm) => {
    const dictionary = name === undefined ? undefined : records.column(name).source.dictionary?.();
    if (dictionary) {
      const { length } = dictionary.entries.starts;
      const truths = records.temporary.bytes(length + 1).subarray(1);
      test(placeSpans(dictionary.entries, length, records.temporary), truths, records);
      wasm.pickTruths(truths.byteOffset, dictionary.picks.byteOffset, out.length, out.byteOffset);
      return;
    }
    const spans = texts(records);
    test(spans, out, records);
    if (name !== undefined) return;
    wasm.combineTruths(
      out.byteOffset,
      findNullTexts(spans, records).byteOffset,
      UNLESS_UNSURE,
      out.length,
      out.byteOffset,
    );
  });
}

/** TRUE for a text that is among the members, and `absent` for any other. */
export function findTexts(node: Typed, members: readonly string[], absent: number, compile: Compiler): TruthKernel {
  const [byBytes, byString] = [new ByteSet(members), new Set(members)];
  const onBytes = testing(node, compile, (texts, out, { temporary }) => byBytes.test(texts, absent, out, temporary));
  return (records) => {
    const strings = stringsOf(node, records);
    if (strings === undefined) return onBytes(records);
    const out = records.temporary.bytes(records.length);
    for (let row = 0; row < strings.length; row++) {
      const cell = strings[row] as string | null;
      out[row] = cell === null ? NULL : byString.has(cell) ? TRUE : absent;
    }
    return out;
  };
}

/** For a pattern that is the same for every row. */
function matching(
  compilePattern: (pattern: string, option: string) => Matcher,
): (call: Call, compile: Compiler) => TruthKernel | undefined {
  return ({ args }, compile) => {
    const [, pattern, option] = args.map(constantOf);
    if (typeof pattern !== 'string' || typeof option !== 'string') return undefined;
    const matcher = compilePattern(pattern, option);
    return testing(args[0]!, compile, (texts, out) => matcher.testSpans(texts, out.length, out));
  };
}

const likeConstant = matching((pattern, escapeCharacter) => compileLike(pattern, escapeCharacter, false));

/** As in `sku like country || '-%'`. */
function likeEach({ args }: Call, compile: Compiler): TruthKernel | undefined {
  if (constantOf(args[2]!) !== '\\') return undefined;
  const operands = args.slice(0, 2).map(compile.texts);
  return (records) => {
    const texts = operands.map((operand) => operand(records));
    return numbersToTruths(measureTexts('textLikes', { texts }, records), records.temporary);
  };
}

export const MATCHING: CallKernels<Uint8Array> = {
  like: (call, compile) => likeConstant(call, compile) ?? likeEach(call, compile),
  ilike: matching((pattern, escapeCharacter) => compileLike(pattern, escapeCharacter, true)),
  regexp_like: matching(compileRegex),
};
