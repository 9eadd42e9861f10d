import { valueKey } from '../data/compare-values.js';
import type { NamedType } from '../data/data-type.js';
import { readValue } from '../data/read-value.js';
import { type TextRow, Unreadable, type Value } from '../data/value.js';
import type { Accumulator } from '../expression/aggregates/accumulator.js';
import { type Aggregate, accumulatorFor, dropsRepeats } from '../expression/aggregates/accumulator-for.js';
import { compileEvaluator } from '../expression/evaluate.js';
import { type Clock, columnsOf, type Evaluator, RowFault } from '../expression/tree.js';
import { quoted } from '../expression/values/comparing.js';
import { parseDecimal } from '../expression/values/numbers.js';
import { decide, notAFigure, readThresholds, undecided, type Verdict } from './decide.js';
import { bindFailCalc, type FailCalc } from './fail-calc.js';
import type { JudgedTest } from './notices.js';
import type { Counts } from './threshold.js';

type Column = NamedType & { readonly masked?: boolean };

/** Gives each of its texts back once, however often it was added. */
export interface TextSet extends Iterable<string> {
  add(text: string): unknown;
}

interface RunningAggregate {
  readonly aggregate: Aggregate;
  /** With DISTINCT: the `valueKey` of each value, which the state takes only at the end. */
  readonly distinct: TextSet | undefined;
  readonly evaluate: Evaluator;
  readonly accumulator: Accumulator;
  state: unknown;
}

/**
 * Computes one test's `fail_calc` over its result rows, and compares it with the thresholds. The constructor throws a
 * `TestError` for a bad threshold or `fail_calc`.
 */
export class Judge {
  /** If false, `fail_calc` only counts rows, and `addCount` is enough. */
  readonly needsRows: boolean;
  private readonly failCalc: FailCalc;
  /** One for each aggregate in `fail_calc`. Undefined for `count(*)`. */
  private readonly aggregates: readonly (RunningAggregate | undefined)[];
  private readonly indexes: ReadonlyMap<string, number>;
  private readonly readsMasked: boolean;
  private readonly limit: number;
  private rows = 0;
  private fault: RowFault | undefined;

  constructor(
    private readonly test: JudgedTest,
    private readonly columns: readonly Column[],
    private readonly clock: Clock,
    newSet: () => TextSet = () => new Set(),
  ) {
    readThresholds(test);
    this.failCalc = bindFailCalc(test.failCalc, columns, clock);
    this.aggregates = this.failCalc.aggregates.map((aggregate) => {
      if (aggregate.arg === null) return undefined;
      const accumulator = accumulatorFor(aggregate, clock);
      const distinct = dropsRepeats(aggregate) ? newSet() : undefined;
      return {
        aggregate,
        distinct,
        evaluate: compileEvaluator(aggregate.arg, clock),
        accumulator,
        state: accumulator.empty(),
      };
    });
    this.needsRows = this.aggregates.some((running) => running !== undefined);
    this.indexes = new Map(this.needsRows ? columns.map(({ name }, index) => [name, index]) : []);
    this.readsMasked = this.failCalc.aggregates
      .flatMap(columnsOf)
      .some((name) => columns[this.indexes.get(name)!]!.masked);
    this.limit = test.limit ?? Number.POSITIVE_INFINITY;
  }

  /** Returns false for a row past the limit, which does not count. */
  add(row: TextRow | undefined): boolean {
    if (this.rows >= this.limit) return false;
    if (this.needsRows && row !== undefined) {
      this.rows++;
      if (this.fault === undefined) this.accumulate(row);
    } else this.addCount(1);
    return true;
  }

  addCount(count: number): void {
    if (this.needsRows && count > 0) throw new TypeError('This fail_calc needs the result rows themselves.');
    this.rows = Math.min(this.rows + count, this.limit);
  }

  decide(counts: Counts, warnError: boolean): Verdict {
    const { failCalc } = this.test;
    try {
      const figure = this.figure();
      if (figure === null && this.rows > 0) return undecided(notAFigure(failCalc, figure));
      return decide(this.test, figure ?? 0n, counts, warnError);
    } catch (fault) {
      if (!(fault instanceof RowFault)) throw fault;
      const reason = this.readsMasked ? 'it fails on a masked value' : fault.reason;
      return undecided(`fail_calc "${failCalc}" can't be computed: ${reason}.`);
    }
  }

  private accumulate(row: TextRow): void {
    const read = (name: string): Value => this.cell(row, this.indexes.get(name)!);
    try {
      for (const running of this.aggregates) {
        const value = running?.evaluate(read) ?? null;
        if (running === undefined || value === null) continue;
        running.distinct?.add(valueKey(value));
        running.state = running.distinct ? undefined : running.accumulator.add(running.state, value);
      }
    } catch (fault) {
      if (!(fault instanceof RowFault)) throw fault;
      this.fault = fault;
    }
  }

  private cell(row: TextRow, index: number): Value {
    const text = row[index] ?? null;
    const value = text === null ? null : readValue(text, this.columns[index]!.type, this.clock);
    if (value instanceof Unreadable) throw new RowFault(`${quoted(text!)} ${value.reason}`);
    return value;
  }

  private figure(): Value {
    if (this.fault) throw this.fault;
    if (this.failCalc.needsSingleRow && this.rows > 1) {
      throw new RowFault(`it has no aggregate such as sum or max, and there are ${this.rows} result rows`);
    }
    return this.failCalc.finishers[0]!((aggregate) => {
      const running = this.aggregates[aggregate];
      if (running === undefined) return BigInt(this.rows);
      running.state ??= running.distinct && overDistinct(running);
      return running.accumulator.finish(running.state);
    });
  }
}

function overDistinct({ aggregate, accumulator, distinct }: RunningAggregate): unknown {
  const isFloat = aggregate.arg!.type.kind === 'float';
  let state = accumulator.empty();
  for (const key of distinct!)
    state = accumulator.add(state, aggregate.name === 'count' ? key : isFloat ? Number(key) : parseDecimal(key)!);
  return state;
}
