import { UNUSUAL } from '../../../data/batch.js';
import { Decimal } from '../../../data/decimal.js';
import { Moment } from '../../../data/value.js';
import type { Accumulator } from '../../../expression/aggregates/accumulator.js';
import type { Typed } from '../../../expression/tree.js';
import type { NonNullValue } from '../../../expression/values/comparing.js';
import type { Arena } from '../../../wasm/arena.js';
import { kernels } from '../../../wasm/heap.js';
import { compileNumber, compileText } from '../../kernels/compile.js';
import { cellsOf, isPlainColumn } from '../../kernels/inferred.js';
import { type Kernel, NULL_TEXT } from '../../kernels/kernel.js';
import type { CellReader } from '../../records/cell-reader.js';
import { toValue } from '../../records/number-reading.js';
import { countUnusual, type NumberVector } from '../../records/number-vector.js';
import type { Records } from '../../records/records.js';
import type { RowExpression } from '../row-expression.js';
import { fixedScale, ownScales, writtenScale } from './decimal-scales.js';
import { forEachGroup, type Grouping, NO_GROUP } from './groups.js';
import {
  exactOnly,
  gatherWith,
  greatestScale,
  SCALE,
  type VectorAggregate,
  withMorePlaces,
} from './vector-aggregate.js';

/**
 * The double that tells equal values apart, since the first of them is shown as it stood. It is 0 in an empty state.
 * For a decimal it is one more than its own scale, and for an undeclared date or time one of those below. The kernel
 * leaves the best row there, counted from 1, which is enough for any other type.
 */
const FORM = 0;
const VALUE = 2;
const MOMENT_FORMS = { date: -1, timestamp: -2, instant: -3, time: -4 } as const;
const MOMENTS = Object.keys(MOMENT_FORMS) as (keyof typeof MOMENT_FORMS)[];
/** The doubles can't tell how the value is shown. */
const NO_FORM = 0;

/** A batch's values, and the form of each, if their type has several. */
interface Candidates {
  readonly vector: NumberVector;
  readonly formOf?: (row: number) => number;
}

/** `min` and `max` of anything but declared text, and with them `bool_and` and `bool_or`. */
export class VectorExtreme implements VectorAggregate {
  readonly width = 3;
  private readonly typed: Typed;
  private readonly candidates: Kernel<Candidates>;

  constructor(
    private readonly direction: 1 | -1,
    argument: RowExpression,
  ) {
    this.typed = argument.typed;
    this.candidates = this.typed.type.kind === 'untyped' ? inferredCandidates(this.typed) : typedCandidates(argument);
  }

  gather(records: Records, grouping: Grouping, slot: number): number[] {
    const { vector, formOf } = this.candidates(records);
    const { cells, words, width, byRow } = grouping;
    const left = Array.from(
      gatherWith(records, grouping, slot, (...destination) =>
        kernels()!.extremeByGroup(vector.values.byteOffset, vector.scale, this.direction, ...destination),
      ),
    );
    // A row that was left may equal the best one, so the accumulator must see both, in order.
    const leaveBest = (group: number): void => {
      if (cells[group + slot + FORM] !== 0) left.push(cells[group + slot + FORM]! - 1);
      cells[group + slot + FORM] = 0;
    };
    for (let place = left.length - 1; place >= 0; place--) leaveBest(byRow[left[place]!]!);
    if (formOf) {
      forEachGroup(words, width, (group) => {
        const best = cells[group + slot + FORM]!;
        const form = best === 0 ? NO_FORM : formOf(best - 1);
        if (form === NO_FORM) leaveBest(group);
        else cells[group + slot + FORM] = form;
      });
    }
    return left.sort((a, b) => a - b);
  }

  merge(cells: Float64Array, at: number, later: Float64Array, from: number): boolean {
    const [form, laterForm] = [cells[at + FORM]!, later[from + FORM]!];
    if (laterForm === 0) return true;
    if (form !== 0) {
      const scale = Math.max(cells[at + SCALE]!, later[from + SCALE]!);
      const own = withMorePlaces(cells[at + VALUE]!, scale - cells[at + SCALE]!);
      const other = withMorePlaces(later[from + VALUE]!, scale - later[from + SCALE]!);
      if (own === UNUSUAL || other === UNUSUAL || familyOf(form) !== familyOf(laterForm)) return false;
      if (other * this.direction <= own * this.direction) return true;
    }
    for (let cell = 0; cell < this.width; cell++) cells[at + cell] = later[from + cell]!;
    return true;
  }

  toExact(cells: Float64Array, at: number): NonNullValue[] {
    const { type } = this.typed;
    const [form, value] = [cells[at + FORM]!, cells[at + VALUE]!];
    if (form === 0) return [];
    if (form < 0) return [new Moment(MOMENTS[-form - 1]!, BigInt(value))];
    if (type.kind !== 'decimal' && type.kind !== 'untyped') return [toValue(value, type)!];
    return [new Decimal(BigInt(value), cells[at + SCALE]!).withScale(fixedScale(this.typed) ?? form - 1)];
  }

  results(cells: Float64Array, states: Int32Array, arena: Arena): NumberVector | undefined {
    if (this.typed.type.kind === 'untyped') return undefined;
    const scale = greatestScale(cells, states);
    const values = arena.numbers(states.length);
    for (let place = 0; place < states.length; place++) {
      const at = states[place]!;
      values[place] =
        cells[at + FORM] === 0 ? Number.NaN : withMorePlaces(cells[at + VALUE]!, scale - cells[at + SCALE]!);
    }
    return { values, scale };
  }
}

/** The numbers of one family can be compared. */
function familyOf(form: number): number {
  return form > 0 ? 0 : Math.min(form, MOMENT_FORMS.timestamp);
}

function typedCandidates(argument: RowExpression): Kernel<Candidates> {
  const { typed } = argument;
  const kernel = compileNumber(typed);
  const hasOwnScales = typed.type.kind === 'decimal' && fixedScale(typed) === undefined;
  return (records) => {
    const vector = kernel?.(records) ?? { values: records.temporary.filledNumbers(records.length, UNUSUAL), scale: 0 };
    if (!hasOwnScales) return { vector };
    const scaleOf = ownScales(argument, records);
    return { vector, formOf: (row) => scaleOf(row) + 1 };
  };
}

/** Reads undeclared values as whatever most of the batch spells. That only affects speed. */
function inferredCandidates(node: Typed): Kernel<Candidates> {
  const [texts, found] = [compileText(node)!, { scale: 0 }];
  return (records) => {
    const cells: CellReader = isPlainColumn(node)
      ? records.column(node.name).cells(records.layout.parseOptions)
      : cellsOf(texts(records), found, records);
    const fits = (kind: 'number' | Moment['kind']): boolean => {
      const { values } = cells.spelling(kind);
      const unusual = countUnusual(values);
      return unusual === 0 || unusual * 2 < countValues(values);
    };
    const kind = (['number', 'timestamp', 'instant', 'time'] as const).find(fits) ?? 'number';
    const vector = cells.spelling(kind);
    if (kind === 'number') {
      const spans = cells.spans();
      return { vector, formOf: (row) => (writtenScale(spans, row, records.layout.parseOptions) ?? -1) + 1 };
    }
    const dates = kind === 'timestamp' ? cells.spelling('date').values : undefined;
    return { vector, formOf: (row) => MOMENT_FORMS[dates && dates[row] !== UNUSUAL ? 'date' : kind] };
  };
}

function countValues(values: Float64Array): number {
  let count = 0;
  for (let row = 0; row < values.length; row++) if (!Number.isNaN(values[row])) count++;
  return count;
}

/** `min` and `max` of declared text. The accumulator keeps the state, but sees only the rows that could be the best. */
export function textExtreme(direction: 1 | -1, argument: Typed, accumulator: Accumulator): VectorAggregate {
  const kernel = compileText(argument)!;
  return {
    ...exactOnly(accumulator),
    // The best row so far, counted from 1.
    width: 1,
    gather(records, { cells, words, width, byRow }, slot) {
      const { bytes, starts, ends } = kernel(records);
      const compare = (a: number, b: number): number => {
        const [first, second] = [starts[a]!, starts[b]!];
        const shared = Math.min(ends[a]! - first, ends[b]! - second);
        let at = 0;
        while (at < shared && bytes[first + at] === bytes[second + at]) at++;
        return at < shared ? bytes[first + at]! - bytes[second + at]! : ends[a]! - first - (ends[b]! - second);
      };
      const left: number[] = [];
      for (let row = 0; row < byRow.length; row++) {
        if (byRow[row] === NO_GROUP || starts[row] === NULL_TEXT) continue;
        const at = byRow[row]! + slot;
        if (starts[row]! < 0) left.push(row);
        else if (cells[at] === 0 || compare(row, cells[at]! - 1) * direction > 0) cells[at] = row + 1;
      }
      forEachGroup(words, width, (group) => {
        if (cells[group + slot] !== 0) left.push(cells[group + slot]! - 1);
      });
      return left.sort((a, b) => a - b);
    },
  };
}
