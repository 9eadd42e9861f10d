import { expect } from 'vitest';
import { UNUSUAL } from '../../../src/data/batch.js';
import { formatValue } from '../../../src/data/format-value.js';
import { toWtf8 } from '../../../src/data/wtf8.js';
import { RowExpression } from '../../../src/engine/checks/row-expression.js';
import { compileNumber, compileText, compileTruth } from '../../../src/engine/kernels/compile.js';
import { NULL_TEXT, truthOf, UNSURE, UNSURE_TEXT } from '../../../src/engine/kernels/kernel.js';
import { toNumber } from '../../../src/engine/records/number-reading.js';
import { RowFault } from '../../../src/expression/tree.js';

/** For each row, undefined where the kernel is unsure, and otherwise what it gave and what an exact value would be. */
function run(typed, records) {
  if (typed.type.kind === 'boolean') {
    const truths = compileTruth(typed)(records);
    return (row) => (truths[row] === UNSURE ? undefined : [truths[row], truthOf]);
  }
  const spans = compileText(typed)?.(records);
  if (spans) {
    const hex = (bytes) => Buffer.from(bytes).toString('hex');
    return (row) => {
      const [start, end] = [spans.starts[row], spans.ends[row]];
      if (start === UNSURE_TEXT) return undefined;
      return [start === NULL_TEXT ? null : hex(spans.bytes.subarray(start, end)), (text) => text && hex(toWtf8(text))];
    };
  }
  const { values, scale } = compileNumber(typed)(records);
  return (row) => (values[row] === UNUSUAL ? undefined : [values[row] + 0, (value) => toNumber(value, scale) + 0]);
}

/** Fails unless the kernel gives the exact evaluator's value wherever it is sure. Gives the share of those rows. */
export function expectAgreement(typed, plan, forKernels, forEvaluator) {
  const exact = new RowExpression(typed, plan);
  const resultOf = run(typed, forKernels);
  let [sure, readable] = [0, 0];
  for (let row = 0; row < forKernels.length; row++) {
    if (exact.columns.some((name) => forEvaluator.column(name).unreadable().has(row))) continue;
    readable++;
    const [found, encode] = resultOf(row) ?? [];
    if (!encode) continue;
    sure++;
    const value = exact.value(forEvaluator, row);
    if (!(value instanceof RowFault) && Object.is(encode(value), found)) continue;
    const cells = exact.columns.map((name) => `${name} = ${JSON.stringify(forEvaluator.column(name).text(row))}`);
    const shown = value instanceof RowFault ? value.reason : formatValue(value, 'UTC');
    expect.fail(`With ${cells.join(', ')} the kernel gives ${found}, and the evaluator ${shown}`);
  }
  forKernels.temporary.release();
  return sure / Math.max(readable, 1);
}
