import type { Column } from '../../../data/batch.js';
import { formatValue } from '../../../data/format-value.js';
import { replaceLeaves, type Typed } from '../../../expression/tree.js';
import { textColumn } from '../../../formats/text-column.js';
import { bareTable } from '../../../rules/suite.js';
import { wordsOf } from '../../../wasm/arena.js';
import { kernels } from '../../../wasm/heap.js';
import { compileTruth } from '../../kernels/compile.js';
import { NULL, TRUE, type TruthKernel, UNSURE } from '../../kernels/kernel.js';
import type { TablePlan } from '../../plan.js';
import type { NumberVector } from '../../records/number-vector.js';
import { Records } from '../../records/records.js';
import { TableLayout } from '../../records/table-layout.js';
import { TypedColumn } from '../../records/typed-column.js';
import { batchOf } from '../../spill/snapshot.js';
import type { AggregatePlan, Gathered } from './aggregate-plan.js';
import { type Groups, nextGroup } from './groups.js';
import { compileIsNull } from './vector-aggregate.js';

const GROUPS_PER_BATCH = 4096;
/** Fewer groups are judged exactly sooner than the kernels are compiled. */
const FEWEST_SCREENED = 8;

/** Runs a test's check on the kernels, with groups as its rows, so that only those that may fail are judged exactly. */
export class GroupScreen {
  private compiled: { readonly check: TruthKernel; readonly measures: readonly TruthKernel[] } | undefined;
  private readonly layout: TableLayout;

  /** @param check Its columns are the measures. */
  constructor(
    private readonly aggregates: AggregatePlan,
    private readonly check: Typed,
    private readonly nullFails: boolean,
    plan: TablePlan,
  ) {
    const columns = aggregates.gathered.map(({ aggregate }, place) => ({ name: String(place), type: aggregate.type }));
    const scope = { ...plan.scope, columns, open: false };
    this.layout = new TableLayout({ ...plan, table: bareTable(plan.table.name), scope });
  }

  /** Visits, in order, each group that is not known to pass. */
  forEachSuspect(groups: Groups, visit: (group: number) => void): void {
    const { cells, exact } = groups;
    const words = wordsOf(cells);
    const list = new Int32Array(Math.min(GROUPS_PER_BATCH, cells.length));
    for (let group = 0; group < cells.length; ) {
      let length = 0;
      for (; length < list.length && group < cells.length; group = nextGroup(words, group, this.aggregates.width))
        list[length++] = group;
      const passes = kernels() && length >= FEWEST_SCREENED ? this.passes(cells, list.subarray(0, length)) : undefined;
      for (let row = 0; row < length; row++)
        if (!passes?.[row] || (exact.size > 0 && exact.has(list[row]!))) visit(list[row]!);
    }
  }

  /** 1 for each group whose doubles surely pass. */
  private passes(cells: Float64Array, groups: Int32Array): Uint8Array {
    this.compiled ??= this.compile();
    const { check, measures } = this.compiled;
    const records = new ResultRecords(this.aggregates.gathered, cells, groups, this.layout);
    try {
      const passes = new Uint8Array(groups.length);
      const truths = check(records);
      const alsoPassing = this.nullFails ? TRUE : NULL;
      for (let row = 0; row < passes.length; row++)
        passes[row] = +(truths[row] === TRUE || truths[row] === alsoPassing);
      // A measure that can't be computed fails its group, even where the check does not need it.
      for (const isNull of measures) {
        const areNull = isNull(records);
        for (let row = 0; row < passes.length; row++) if (areNull[row] === UNSURE) passes[row] = 0;
      }
      return passes;
    } finally {
      records.release();
    }
  }

  private compile(): NonNullable<GroupScreen['compiled']> {
    const { measureColumns, overResults } = this.aggregates;
    const check = replaceLeaves(
      this.check,
      (leaf) => overResults[measureColumns.findIndex(({ name }) => name === leaf.name)]!,
    );
    return { check: compileTruth(check), measures: overResults.map(compileIsNull) };
  }
}

/** A row for each group, and a column for the results of each aggregate. */
class ResultRecords extends Records {
  private readonly results: readonly TypedColumn[];

  constructor(gathered: readonly Gathered[], cells: Float64Array, groups: Int32Array, layout: TableLayout) {
    super(batchOf(groups.length, [], new Map()), layout);
    this.results = gathered.map(({ vector, accumulator, slot }, place) => {
      const states = groups.map((group) => group + slot);
      const numbers = vector.results(cells, states, this.arena);
      const text = (at: number): string | null =>
        formatValue(accumulator.finish(vector.toExact(cells, at)), layout.parseOptions.timezone);
      const source: Column = textColumn(numbers ? [] : Array.from(states, text));
      const column = [layout.column(String(place)), source, this.length, this.arena] as const;
      return numbers ? new VectorColumn(numbers, ...column) : new TypedColumn(...column);
    });
  }

  override column(name: string): TypedColumn {
    return this.results[Number(name)]!;
  }
}

/** A column that has its numbers already, and no text. */
class VectorColumn extends TypedColumn {
  constructor(
    private readonly vector: NumberVector,
    ...column: ConstructorParameters<typeof TypedColumn>
  ) {
    super(...column);
  }

  override numbers(): NumberVector {
    return this.vector;
  }
}
