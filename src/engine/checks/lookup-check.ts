import type { Scope } from '../../expression/tree.js';
import type { LookupShape } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import { Witness } from '../evidence/evidence-template.js';
import { Subject } from '../evidence/subject.js';
import { reusableBytes } from '../kernels/kernel.js';
import { compileNumber } from '../kernels/number-kernel.js';
import { isText } from '../kernels/text-kernel.js';
import { rowsOutside } from '../keys/dense-keys.js';
import { KeyEncoder } from '../keys/key-encoder.js';
import { type KeySet, rowsMissingFrom } from '../keys/key-set.js';
import type { Records } from '../records/records.js';
import { snapshotter } from '../spill/snapshot.js';
import { SnapshotLog } from '../spill/snapshot-log.js';
import type { Check, Evidence, Reporter, TablePlan } from './check.js';
import { bindLookupKeys, distinctKeys } from './lookup-keys.js';
import { resultColumn } from './record-results.js';
import { RowExpression } from './row-expression.js';
import { type FaultyRow, RowSelector, type Selection, withFaults } from './row-selector.js';

export interface LookupParent {
  readonly scope: Scope;
  /** Undefined when the parent has not been read yet, as with a table that refers to itself. */
  readonly keys: KeySet | undefined;
}

/** Gives the keys of a parent outside the run, for one batch. It may ask which ones the batch needs. */
export type KeyFinder = (wanted: () => unknown[]) => KeySet | Promise<KeySet>;

/** Where the keys come from when `parent` has none. */
export interface LookupLinks {
  /** Gives the keys of a parent that has not been read yet, once it has. */
  readonly keysAtEnd?: () => KeySet;
  readonly findKeys?: KeyFinder;
}

export function lookupCheck(
  shape: LookupShape,
  test: Test,
  plan: TablePlan,
  parent: LookupParent,
  { keysAtEnd, findKeys }: LookupLinks = {},
): Check<Uint8Array | undefined> {
  const subject = new Subject(shape.key.expr, plan);
  const key = new RowExpression(bindLookupKeys(shape, plan.scope, parent.scope).child, plan);
  const selector = new RowSelector([test.where, shape.filter], key.columns, plan);
  const encoder = new KeyEncoder([key], true);
  const numbers = isText(key.typed.type) ? undefined : compileNumber(key.typed);
  const flags = reusableBytes();
  const witness = new Witness(test, key.columns, plan);
  const snapshot = snapshotter(witness.columns);

  const findOrphans = (records: Records, rows: Uint8Array | undefined, keys: KeySet): Orphans => {
    const dense = 'dense' in keys ? keys.dense : undefined;
    const unproven =
      dense && numbers ? rowsOutside(dense, numbers(records), rows, flags(records.length), records.length) : rows;
    const { entries, faults } = encoder.encode(records, unproven);
    return { rows: rowsMissingFrom(keys, entries), faults };
  };
  const evidence = (records: Records, row: number, reason: string | undefined): Evidence =>
    reason === undefined
      ? witness.evidence(records, row, `${subject.phrase(records, row)} has no match in ${shape.parent.table}.`)
      : witness.fault(records, row, reason);

  const judge = (records: Records, selection: Selection, keys: KeySet | undefined, report: Reporter): undefined => {
    const found = keys ? findOrphans(records, selection.rows, keys) : { rows: [], faults: [] };
    eachOrphan({ rows: found.rows, faults: [...selection.faults, ...found.faults] }, (row, reason) => {
      report.fail(row, () => evidence(records, row, reason));
      report.result(report.wantsResultRows ? [subject.text(records, row)] : undefined);
    });
  };

  const check: Check<Uint8Array | undefined> = {
    columns: selector.columns,
    resultColumns: [resultColumn({ name: shape.key.name, expression: subject })],
    inspect(records, report) {
      const selection = selector.select(records);
      report.evaluated(selection.count + selection.faults.length);
      const keys = parent.keys ?? findKeys?.(() => distinctKeys(key, subject, records, selection.rows));
      if (keys instanceof Promise) return keys.then((found) => judge(records, selection, found, report));
      judge(records, selection, keys, report);
      return keys ? undefined : withSelection(snapshot(records, selection.rows), selection.rows, records.length);
    },
  };
  if (parent.keys || keysAtEnd === undefined) return check;

  return {
    ...check,
    tally(scratch, report) {
      const snapshots = new SnapshotLog(witness.columns, plan, scratch);
      return {
        absorb: (partial) => snapshots.append(partial),
        async finish() {
          const keys = keysAtEnd();
          for (let batch = 0; batch < snapshots.length; batch++) {
            const records = snapshots.records(batch);
            eachOrphan(findOrphans(records, snapshots.tail(batch, records.length), keys), (row, reason) => {
              const line = records.batch.line?.(row) ?? null;
              report.failRecord(batch, row, () => ({ evidence: evidence(records, row, reason), line }));
              report.result([subject.text(records, row)]);
            });
            await report.room();
          }
          snapshots.release();
        },
      };
    },
  };
}

interface Orphans {
  readonly rows: number[];
  readonly faults: readonly FaultyRow[];
}

function eachOrphan({ rows, faults }: Orphans, visit: (row: number, reason: string | undefined) => void): void {
  const reasons = new Map(faults.map(({ row, reason }) => [row, reason]));
  for (const row of withFaults(rows, faults)) visit(row, reasons.get(row));
}

/** A key such as `coalesce(a, 0)` is not NULL on a row that the snapshot left out, so the selection goes with it. */
function withSelection(snapshot: Uint8Array, rows: Uint8Array | undefined, length: number): Uint8Array {
  return Buffer.concat([snapshot, rows?.subarray(0, length) ?? new Uint8Array(length).fill(1)]);
}
