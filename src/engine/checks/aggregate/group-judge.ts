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
import { GroupScreen } from './group-screen.js';
import { exactState } from './group-table.js';
import type { Fault, GroupName, Groups } from './groups.js';

export interface GroupFailure {
  readonly row: TextRow;
  readonly recordId: string | null;
  /** Why the test can't be computed for the group: "for 2 records: division by zero". */
  readonly fault: string | undefined;
}

/** Computes a finished group's measures, and says whether it fails and why. */
export class GroupJudge {
  readonly resultColumns: readonly ResultColumn[];
  readonly screen: GroupScreen;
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
    const check = bindCondition(shape.check, scope);
    this.check = compileEvaluator(check, clock);
    this.screen = new GroupScreen(aggregates, check, test.nullFails === true, plan);
    this.scaffolding = hidden.map(({ typed }) => compileEvaluator(typed, clock));
    this.shownColumns = [...aggregates.keyColumns, ...aggregates.measureColumns];
    this.resultColumns = [
      ...this.shownColumns,
      ...hidden.map(({ name, typed }) => ({ name, type: typed.type, hidden: true, masked })),
    ];
    this.attribute = (shape.subject && columnsOf(bind(shape.subject, plan.scope))[0]) ?? null;
  }

  judge(groups: Groups, group: number): GroupFailure | undefined {
    const { gathered, finishers, measureColumns, labels, width } = this.aggregates;
    const fault = groups.exact.get(group)?.fault;
    const name = (): GroupName => labels.nameOf(groups, group, width);
    if (fault) return this.faulty(name(), fault);
    let values: Value[] = [];
    try {
      const result = (place: number): Value =>
        gathered[place]!.accumulator.finish(exactState(gathered, place, groups, group));
      values = finishers.map((finish) => finish(result));
      const read = (name: string): Value => values[measureColumns.findIndex((column) => column.name === name)]!;
      const holds = this.check(read);
      if (holds === true || (holds === null && !this.test.nullFails)) return undefined;
      values.push(...this.scaffolding.map((evaluate) => evaluate(read)));
      return this.failure(name(), values, undefined);
    } catch (thrown) {
      if (!(thrown instanceof RowFault)) throw thrown;
      const reason = measureColumns.some(({ masked }) => masked) ? MASKED_REASON : thrown.reason;
      return this.failure(name(), values, `from the values: ${reason}`);
    }
  }

  /** A figure over only some of the records would mislead, so none is shown. */
  faulty(name: GroupName, { count, reason }: Fault): GroupFailure {
    const records = count === 1 ? 'a record' : `${count} records, the first because of this`;
    return this.failure(name, [], `for ${records}: ${reason}`);
  }

  private failure({ labels, recordId }: GroupName, values: readonly Value[], fault: string | undefined): GroupFailure {
    const cells = [...labels, ...values.map((value) => formatValue(value, this.plan.scope.clock.timezone))];
    return { row: this.resultColumns.map((_, place) => cells[place] ?? null), recordId, fault };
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
