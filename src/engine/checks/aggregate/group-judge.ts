import { matchColumn } from '../../../data/column-names.js';
import { formatValue } from '../../../data/format-value.js';
import type { TextRow, Value } from '../../../data/value.js';
import { bind, bindCondition } from '../../../expression/bind.js';
import { compileEvaluator } from '../../../expression/evaluate.js';
import { columnsOf, type Evaluator, RowFault } from '../../../expression/tree.js';
import { MASKED } from '../../../rules/masking.js';
import type { AggregateShape } from '../../../rules/shape.js';
import type { Test } from '../../../rules/suite.js';
import { resultIdentity } from '../../evidence/failure-identity.js';
import type { Evidence } from '../../evidence/failures.js';
import { quoted } from '../../evidence/template.js';
import type { ResultColumn, TablePlan } from '../../plan.js';
import type { AggregatePlan } from './aggregate-plan.js';
import { MASKED_REASON } from './batch-aggregator.js';
import type { Group } from './group.js';

export interface GroupFailure {
  readonly row: TextRow;
  readonly recordId: string | null;
  /** Why the test can't be computed for the group: "for 2 records: division by zero". */
  readonly fault: string | undefined;
}

/** Computes a finished group's measures, and says whether it fails and why. */
export class GroupJudge {
  readonly resultColumns: readonly ResultColumn[];
  private readonly shownColumns: readonly ResultColumn[];
  private readonly check: Evaluator;
  private readonly scaffolding: readonly Evaluator[];
  private readonly attribute: string | null;

  constructor(
    private readonly shape: AggregateShape,
    private readonly test: Test,
    private readonly aggregates: AggregatePlan,
    private readonly plan: TablePlan,
  ) {
    const { clock } = plan.scope;
    const scope = { table: "the test's measures", columns: aggregates.measureColumns, open: false, clock };
    const hidden = (shape.scaffolding ?? []).map(({ name, expr }) => ({ name, typed: bind(expr, scope) }));
    const masked = aggregates.measureColumns.some((column) => column.masked);
    this.check = compileEvaluator(bindCondition(shape.check, scope), clock);
    this.scaffolding = hidden.map(({ typed }) => compileEvaluator(typed, clock));
    this.shownColumns = [...aggregates.keyColumns, ...aggregates.measureColumns];
    this.resultColumns = [
      ...this.shownColumns,
      ...hidden.map(({ name, typed }) => ({ name, type: typed.type, hidden: true, masked })),
    ];
    this.attribute = (shape.subject && columnsOf(bind(shape.subject, plan.scope))[0]) ?? null;
  }

  judge({ labels, recordId, states, fault }: Group): GroupFailure | undefined {
    const { gathered, finishers, measureColumns } = this.aggregates;
    let values: Value[] = [];
    const failure = (reason?: string): GroupFailure => {
      const texts = values.map((value) => formatValue(value, this.plan.scope.clock.timezone));
      const cells = [...labels, ...texts];
      return { row: this.resultColumns.map((_, place) => cells[place] ?? null), recordId, fault: reason };
    };
    // A figure over only some of the records would mislead, so none is shown.
    if (fault)
      return failure(
        `for ${fault.count === 1 ? 'a record' : `${fault.count} records, the first because of this`}: ${fault.reason}`,
      );
    try {
      values = finishers.map((finish) => finish((place) => gathered[place]!.accumulator.finish(states[place])));
      const read = (name: string): Value => values[measureColumns.findIndex((column) => column.name === name)]!;
      const holds = this.check(read);
      if (holds === true || (holds === null && !this.test.nullFails)) return undefined;
      values.push(...this.scaffolding.map((evaluate) => evaluate(read)));
      return failure();
    } catch (thrown) {
      if (!(thrown instanceof RowFault)) throw thrown;
      return failure(`from the values: ${measureColumns.some(({ masked }) => masked) ? MASKED_REASON : thrown.reason}`);
    }
  }

  evidence({ row, recordId, fault }: GroupFailure): Evidence {
    const cells = this.shownColumns.map(({ name, masked }, place) => ({
      name,
      text: masked && row[place] !== null ? MASKED : row[place]!,
    }));
    const keys = cells.slice(0, this.aggregates.keyColumns.length);
    const measure = cells[keys.length]!;
    const others = cells
      .filter((cell) => cell !== measure)
      .map(({ name, text }) => `${JSON.stringify(name)}:${JSON.stringify(text)}`);
    const where =
      keys.length > 0 ? ` where ${keys.map(({ name, text }) => `${name} is ${quoted(text)}`).join(' and ')}` : '';
    const own = this.test.explanation?.replaceAll(/\{([^{}]+)\}/g, (placeholder, name: string) => {
      const [place] = matchColumn(
        name,
        cells.map((cell) => cell.name),
      );
      return place === undefined ? placeholder : (cells[place]!.text ?? 'NULL');
    });
    return {
      recordId,
      attribute: this.attribute,
      value: measure.text,
      explanation:
        fault === undefined
          ? (own ?? `${measure.name} ${quoted(measure.text)}${where} ${this.shape.complaint}.`)
          : `The test can't be computed ${fault}.`,
      attributes: others.length > 0 ? `{${others.join(',')}}` : null,
      identity: this.plan.identifies ? resultIdentity(this.shownColumns, row, this.plan.maskKey) : undefined,
    };
  }
}
