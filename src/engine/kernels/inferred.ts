import type { Spans } from '../../data/batch.js';
import { MICROS_PER_DAY } from '../../data/value.js';
import { compileRegex, type Matcher } from '../../expression/pattern/pattern.js';
import type { Typed } from '../../expression/tree.js';
import { placeSpans } from '../../wasm/spans.js';
import { CellReader, type FoundScale, type Spelling } from '../records/cell-reader.js';
import {
  apply,
  boundsOf,
  countUnusual,
  fillUnusual,
  type NumberVector,
  repaysAPass,
} from '../records/number-vector.js';
import type { Records } from '../records/records.js';
import { type Compiler, FALSE, type Kernel, NULL, UNSURE } from './kernel.js';
import { compare, rescale, wholes } from './numbers.js';
import { compareTexts } from './texts.js';
import { combineTruths, countUnsure, FIRST_SURE, type Outcomes, truthTable } from './truths.js';

// An undeclared value is whatever it spells. These kernels try one reading after another on the whole batch, and each
// settles the rows that it fits.

/** Text as the cells of a column, to be parsed. */
export function compileCells(node: Typed, compile: Compiler): Kernel<CellReader> {
  if (isPlainColumn(node)) return (records) => records.column(node.name).cells(records.layout.parseOptions);
  const texts = compile.texts(node);
  const found = { scale: 0 };
  return (records) => cellsOf(texts(records), found, records);
}

export function cellsOf(spans: Spans, found: FoundScale, { length, layout, temporary }: Records): CellReader {
  const { bytes, starts, ends } = spans;
  const text = (row: number): string | null =>
    starts[row]! < 0 ? null : Buffer.from(bytes.subarray(starts[row], ends[row])).toString();
  return new CellReader({ text, spans: () => spans, isComputed: true }, length, layout.parseOptions, found, temporary);
}

/** A column of text whose value is always what it spells, unlike a UUID or a `varchar(5)`. */
export function isPlainColumn(node: Typed): node is Typed & { kind: 'column' } {
  if (node.kind !== 'column') return false;
  const { type } = node;
  return type.kind === 'untyped' || (type.kind === 'text' && type.maxLength === undefined && !type.uuid);
}

/** How results are merged, and how many rows of one are still open. */
interface Merging<Vector> {
  countOpen(vector: Vector, records: Records): number;
  merge(first: Vector, second: Vector, records: Records): Vector;
}

/** Goes on to the next reading while many rows are open. The one that settled most goes first in the next batch. */
function inTurn<Operands, Vector>(
  { countOpen, merge }: Merging<Vector>,
  readings: readonly ((operands: Operands, records: Records) => Vector)[],
): (operands: Operands, records: Records) => Vector {
  const order = [...readings];
  return (operands, records) => {
    let result = order[0]!(operands, records);
    let open = countOpen(result, records);
    let mostSettled = records.length - open;
    for (let place = 1; place < order.length && repaysAPass(open, records.length); place++) {
      result = merge(result, order[place]!(operands, records), records);
      const settled = open - countOpen(result, records);
      if (settled > mostSettled) order.unshift(...order.splice(place, 1));
      mostSettled = Math.max(mostSettled, settled);
      open -= settled;
    }
    return result;
  };
}

export function truthsInTurn<Operands>(
  readings: readonly ((operands: Operands, records: Records) => Uint8Array)[],
): (operands: Operands, records: Records) => Uint8Array {
  return inTurn<Operands, Uint8Array>(
    {
      countOpen: (truths, { temporary }) => countUnsure(truths, temporary),
      merge: (first, second, { temporary }) => combineTruths(first, second, FIRST_SURE, temporary),
    },
    readings,
  );
}

export function numbersInTurn<Operands>(
  readings: readonly ((operands: Operands, records: Records) => NumberVector)[],
): (operands: Operands, records: Records) => NumberVector {
  const merged = (first: Float64Array, second: Float64Array, { temporary }: Records): Float64Array => {
    const values = apply('multiplyFloatsBy', first, 1, temporary);
    fillUnusual(values, second);
    return values;
  };
  return inTurn<Operands, NumberVector>(
    {
      countOpen: ({ values }) => countUnusual(values),
      merge(first, second, records) {
        const scale = Math.max(first.scale, second.scale);
        const [a, b] = [rescale(first, scale, records.temporary), rescale(second, scale, records.temporary)];
        const bounds = (): Float64Array =>
          merged(boundsOf(a, records.temporary), boundsOf(b, records.temporary), records);
        return { values: merged(a.values, b.values, records), scale, bounds };
      },
    },
    readings,
  );
}

export type CellPair = readonly [CellReader, CellReader];

/** Any text with a digit may be a number, a date, a time or an amount. */
const NO_WORD = '[0-9\uff10-\uff19]|^\\s*[-+]?(nan|inf|infinity)\\s*$';
const IF_WORD = truthTable((truth, isNoWord) => (isNoWord === FALSE || isNoWord === NULL ? truth : UNSURE));
let noWords: Matcher | undefined;

/** Orders undeclared values, as `compareInferred` does. */
export function inferredOrdering(outcomes: Outcomes): (cells: CellPair, records: Records) => Uint8Array {
  const spellings: Spelling[] = ['number', 'timestamp', 'instant', 'time'];
  return truthsInTurn<CellPair>([
    ...spellings.map(
      (kind) =>
        ([a, b]: CellPair, { temporary }: Records) =>
          compare(a.spelling(kind), b.spelling(kind), outcomes, temporary),
    ),
    (cells, records) => {
      const { length, temporary } = records;
      const texts = cells.map((each) => placeSpans(each.spans(), length, temporary)) as [Spans, Spans];
      return texts.reduce(
        (truths, spans) => {
          const areNoWords = temporary.bytes(length);
          noWords ??= compileRegex(NO_WORD, 'i');
          noWords.testSpans(spans, length, areNoWords);
          return combineTruths(truths, areNoWords, IF_WORD, temporary);
        },
        compareTexts(...texts, outcomes, records),
      );
    },
  ]);
}

/** The cells that are dates with no time of day, as days since 1970. */
export function daysIn(cells: CellReader, { temporary }: Records): NumberVector {
  return wholes(apply('roundDown', cells.spelling('date').values, Number(MICROS_PER_DAY), temporary));
}
