import { isText } from '../../expression/binding/types.js';
import type { Scope } from '../../expression/tree.js';
import type { Chunk } from '../../formats/bytes/scratch-file.js';
import type { LookupShape } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import { EvidenceTemplate } from '../evidence/evidence-template.js';
import { TestSubject } from '../evidence/subject.js';
import { compileNumber } from '../kernels/compile.js';
import type { NumberKernel } from '../kernels/kernel.js';
import { selectOutside } from '../keys/dense-keys.js';
import { KeyEncoder } from '../keys/key-encoder.js';
import { hasKey, type KeySet, rowsMissingFrom } from '../keys/key-set.js';
import type { ResultColumn, TablePlan } from '../plan.js';
import type { Records } from '../records/records.js';
import { takeSnapshot } from '../spill/snapshot.js';
import type { Check, Reporter } from './check.js';
import { bindLookupKeys, distinctKeys } from './lookup-keys.js';
import { resultColumn } from './record-results.js';
import { RowExpression } from './row-expression.js';
import { type FaultyRow, RowSelector, withFaults } from './row-selector.js';

export interface LookupParent {
  readonly scope: Scope;
  /** Undefined when the parent has not been read yet, as with a table that refers to itself. */
  readonly keys: KeySet | undefined;
}

/** Gives the keys of a parent outside the run, for one batch. It may ask which ones the batch needs. */
export type KeyFinder = (wanted: () => unknown[]) => KeySet | Promise<KeySet>;

/** One batch of a child whose parent has yet to be read. */
export interface WaitingChild {
  readonly snapshot: Chunk;
  /** A key such as `coalesce(a, 0)` is not NULL on a row that the snapshot left out, so the selection goes with it. */
  readonly selected: Chunk | undefined;
}

/** Fails each record whose key its parent lacks. If the parent has yet to be read, it keeps the batch for later. */
export class LookupCheck implements Check<WaitingChild | undefined> {
  readonly columns: readonly string[];
  readonly resultColumns: readonly ResultColumn[];
  readonly template: EvidenceTemplate;
  readonly subject: TestSubject;
  private readonly key: RowExpression;
  private readonly selector: RowSelector;
  private readonly encoder: KeyEncoder;
  private readonly numbers: NumberKernel | undefined;

  constructor(
    shape: LookupShape,
    test: Test,
    plan: TablePlan,
    private readonly parent: LookupParent,
    private readonly findKeys: KeyFinder | undefined,
  ) {
    this.subject = new TestSubject(shape.key.expr, plan);
    const key = new RowExpression(bindLookupKeys(shape, plan.scope, parent.scope).child, plan);
    this.key = key;
    this.selector = new RowSelector([test.where, shape.filter], key.columns, plan);
    this.encoder = new KeyEncoder([key], true);
    this.numbers = isText(key.typed.type) ? undefined : compileNumber(key.typed);
    this.template = EvidenceTemplate.of(test, key.columns, plan).explaining([
      ...this.subject.phrase,
      ` has no match in ${shape.parent.table}.`,
    ]);
    this.columns = this.selector.columns;
    this.resultColumns = [resultColumn({ name: shape.key.name, expression: this.subject })];
  }

  get failsLater(): boolean {
    return this.waitsForParent;
  }

  get waitsForParent(): boolean {
    return this.parent.keys === undefined && this.findKeys === undefined;
  }

  inspect(records: Records, report: Reporter): WaitingChild | undefined | Promise<undefined> {
    const { rows, count, faults } = this.selector.select(records);
    report.evaluated(count + faults.length);
    const judge = (keys: KeySet | undefined): undefined => {
      const found = keys ? this.findOrphans(records, rows, keys) : { orphans: [], faults: [] };
      const allFaults = [...faults, ...found.faults];
      for (const { row, reason } of allFaults) report.fail(row, () => this.template.fault(records, row, reason));
      if (found.orphans.length > 0) report.failRows(records.arena.placeWords(found.orphans), this.template);
      if (!report.wantsResultRows) report.results(found.orphans.length + allFaults.length);
      else for (const row of withFaults(found.orphans, allFaults)) report.result([this.subject.text(records, row)]);
    };
    const keys = this.parent.keys ?? this.findKeys?.(() => distinctKeys(this.key, this.subject, records, rows));
    if (keys instanceof Promise) return keys.then(judge);
    judge(keys);
    if (keys) return undefined;
    return {
      snapshot: report.keep(takeSnapshot(this.template.columns, records, rows)),
      selected: rows && report.keep(rows),
    };
  }

  /**
   * For a parent whose keys can be had at once: whether the key is NULL or among them. A number stands for the exact
   * number or the microseconds that it equals, and is looked up only if it is whole.
   */
  surelyFinds(key: string | number | boolean | null): boolean {
    const keys = this.findKeys!(() => []) as KeySet;
    if (key === null) return true;
    return (typeof key !== 'number' || Number.isSafeInteger(key)) && hasKey(keys, this.encoder.entryOf(key), 0);
  }

  /** The selected rows that have no parent, and those whose key can't be computed. */
  findOrphans(
    records: Records,
    rows: Uint8Array | undefined,
    keys: KeySet,
  ): { orphans: number[]; faults: readonly FaultyRow[] } {
    const dense = 'bits' in keys ? keys : undefined;
    const unproven = dense && this.numbers ? selectOutside(dense, this.numbers(records), rows, records) : rows;
    const { entries, faults } = this.encoder.encode(records, unproven);
    return { orphans: rowsMissingFrom(keys, entries), faults };
  }
}
