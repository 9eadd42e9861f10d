import type { Spans } from '../../../data/batch.js';
import type { Call } from '../../../expression/functions/definition.js';
import { changeCharacter } from '../../../expression/functions/text.js';
import { anchoredTable } from '../../../expression/pattern/anchored-table.js';
import type { NumberVector } from '../../records/number-vector.js';
import type { Records } from '../../records/records.js';
import { type CallKernels, type Compiler, constantOf, type Kernel, type TextKernel } from '../kernel.js';
import { numbersToTruths } from '../numbers.js';
import { constantTexts, mapTexts, measureTexts, type Operands, type TextFunction } from '../texts.js';
import { TEXTS } from '../vector-kinds.js';

const BLOCK = 256;
const [spaces, emptyTexts] = [constantTexts(' '), constantTexts('')];

/** @param ifAlone The second text of a call that has only one. */
function compileOperands({ args }: Call, compile: Compiler, ifAlone?: TextKernel): Kernel<Operands> {
  const texts = args.filter(({ type }) => type.kind === 'text').map(compile.texts);
  const counts = args.filter(({ type }) => type.kind !== 'text').map(compile.numbers);
  if (ifAlone && texts.length === 1) texts.push(ifAlone);
  return (records) => ({
    texts: texts.map((kernel) => kernel(records)),
    counts: counts.map((kernel) => kernel(records).values),
  });
}

function mapping(name: TextFunction, ifAlone?: TextKernel): (call: Call, compile: Compiler) => TextKernel {
  return (call, compile) => {
    const operands = compileOperands(call, compile, ifAlone);
    return (records) => mapTexts(name, operands(records), records);
  };
}

function measuring(name: TextFunction): (call: Call, compile: Compiler) => Kernel<NumberVector> {
  return (call, compile) => {
    const operands = compileOperands(call, compile);
    return (records) => measureTexts(name, operands(records), records);
  };
}

function changingCase(
  name: TextFunction,
  change: (text: string) => string,
): (call: Call, compile: Compiler) => TextKernel {
  let table: Uint16Array | undefined;
  return ({ args }, compile) => {
    const texts = compile.texts(args[0]!);
    return (records) => {
      table ??= caseTable(change);
      return mapTexts(name, { texts: [texts(records)], table }, records);
    };
  };
}

/** For each character of the basic plane, the bits that change. Most blocks have no letter with a case. */
function caseTable(change: (text: string) => string): Uint16Array {
  const table = new Uint16Array(2 ** 16);
  const units = new Uint16Array(BLOCK);
  for (let first = 0; first < table.length; first += BLOCK) {
    for (let place = 0; place < BLOCK; place++) units[place] = first + place;
    const block = Buffer.from(units.buffer).toString('utf16le');
    if (change(block) === block) continue;
    for (const unit of units) table[unit] = unit ^ changeCharacter(String.fromCharCode(unit), change).charCodeAt(0);
  }
  return table;
}

const join = (a: Spans, b: Spans, records: Records): Spans => mapTexts('joinTexts', { texts: [a, b] }, records);

const orElse = (texts: Spans, others: Spans, records: Records): Spans =>
  TEXTS.choose(TEXTS.findNulls(texts, records), others, texts, records);

/** Joins the parts that are not NULL, by halves so that no text is copied often. NULL if all are. */
function joinAll(parts: readonly Spans[], separators: Spans | undefined, records: Records): Spans {
  if (parts.length === 1) return parts[0]!;
  const half = parts.length >> 1;
  const [a, b] = [joinAll(parts.slice(0, half), separators, records), joinAll(parts.slice(half), separators, records)];
  return orElse(join(separators ? join(a, separators, records) : a, b, records), orElse(a, b, records), records);
}

function concatenating({ name, args }: Call, compile: Compiler): TextKernel {
  const kernels = args.map(compile.texts);
  return (records) => {
    const parts = kernels.map((kernel) => kernel(records));
    const separators = name === 'concat_ws' ? parts.shift() : undefined;
    const joined = orElse(joinAll(parts, separators, records), emptyTexts(records), records);
    return separators
      ? TEXTS.choose(TEXTS.findNulls(separators, records), unlessUnsure(joined, records), joined, records)
      : joined;
  };
}

/** NULL, but for the rows that are unsure. */
function unlessUnsure(texts: Spans, records: Records): Spans {
  return join(texts, TEXTS.nulls(records), records);
}

export const TEXT_TO_TEXT: CallKernels<Spans> = {
  '||': mapping('joinTexts'),
  concat: concatenating,
  concat_ws: concatenating,
  lower: changingCase('lowerTexts', (text) => text.toLowerCase()),
  upper: changingCase('upperTexts', (text) => text.toUpperCase()),
  trim: mapping('trimTexts', spaces),
  ltrim: mapping('trimStarts', spaces),
  rtrim: mapping('trimEnds', spaces),
  lpad: mapping('padStarts', spaces),
  rpad: mapping('padEnds', spaces),
  substring: (call, compile) => mapping(call.args.length === 2 ? 'textsFrom' : 'substrings')(call, compile),
  left: mapping('leftTexts'),
  right: mapping('rightTexts'),
  reverse: mapping('reverseTexts'),
  replace: mapping('replaceTexts'),
  translate: mapping('translateTexts'),
  repeat: mapping('repeatTexts'),
  split_part: mapping('splitParts'),
  regexp_replace({ args }, compile) {
    const [, pattern, , flags = ''] = args.map(constantOf) as string[];
    const table = anchoredTable(pattern!, flags);
    if (table === undefined) return undefined;
    const [texts, replacements] = [compile.texts(args[0]!), compile.texts(args[2]!)];
    return (records) => {
      const replacesAll = records.temporary.filledNumbers(records.length, +flags.includes('g'));
      const operands = { texts: [texts(records), replacements(records)], counts: [replacesAll], table };
      return mapTexts('replaceMatches', operands, records);
    };
  },
};

export const TEXT_TO_NUMBER: CallKernels<NumberVector> = {
  length: measuring('textLengths'),
  strpos: measuring('textPositions'),
};

export const TEXT_TO_TRUTH: CallKernels<Uint8Array> = {
  starts_with(call, compile) {
    const flags = measuring('textsStartWith')(call, compile);
    return (records) => numbersToTruths(flags(records), records.temporary);
  },
};
