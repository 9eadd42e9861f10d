import type { Chunk } from '../../formats/bytes/scratch-file.js';
import { withArena } from '../../wasm/arena.js';
import type { DuplicateCheck } from '../checks/duplicate-check.js';
import type { Offset } from '../evidence/failure-list.js';
import { failureList } from '../evidence/failure-list.js';
import type { Failures } from '../evidence/failures.js';
import type { TablePlan } from '../plan.js';
import { RecordMarks } from '../records/record-marks.js';
import { Records } from '../records/records.js';
import { TableLayout } from '../records/table-layout.js';
import { restoreSnapshot } from '../spill/snapshot.js';
import { groupsIn } from './key-groups.js';
import type { HashRange, KeyChunk } from './resolve-keys.js';
import { resolveKeys } from './resolve-keys.js';

// The two steps at the end of a duplicate test. Each works on plain data, so any thread can take a share.

/** All of one test's keys. */
export interface Resolution {
  readonly chunks: readonly KeyChunk[];
  /** By batch: the index of its first record in the table. */
  readonly firstIndexes: Float64Array;
  /** The bits in which the records of repeated keys are marked. */
  readonly marks: Int32Array;
  readonly memory: number;
  readonly wantsGroups: boolean;
}

export interface Resolved {
  readonly repeatedKeys: number;
  /** As `groupsIn` gives them. */
  readonly groups: Int32Array | undefined;
}

export function* resolveRange(
  { chunks, firstIndexes, marks, memory, wantsGroups }: Resolution,
  range: HashRange,
): Generator<Resolved> {
  const repeated = new RecordMarks(marks);
  for (const { table } of resolveKeys(chunks, range, memory, (batch, row) =>
    repeated.markShared(firstIndexes[batch]! + row),
  )) {
    yield { repeatedKeys: table.repeated, groups: wantsGroups ? groupsIn(table, 2) : undefined };
  }
}

/** The marked records of some batches in a row. */
export interface RepeatedRecords {
  /** The first of them. */
  readonly batch: number;
  readonly batches: readonly {
    readonly snapshot: Chunk;
    readonly keys: KeyChunk;
    readonly rows: readonly number[];
    readonly offset: Offset;
  }[];
  readonly wantsEvidence: boolean;
  /** Their keys are those of accepted records. */
  readonly areAccepted: boolean;
}

export interface Described {
  readonly batch: number;
  readonly failures: Failures;
}

export function repeatDescriber(check: DuplicateCheck, plan: TablePlan): (item: RepeatedRecords) => Described {
  const layout = new TableLayout(plan);
  const parts = check.keyParts;
  return ({ batch, batches, wantsEvidence, areAccepted }) => {
    const template = areAccepted ? check.acceptedTemplate : check.template;
    if (!wantsEvidence) {
      const rows = batches.flatMap(({ rows, offset }) => rows.map((row) => offset.row + row));
      return { batch, failures: { length: rows.length, rows, checks: rows.map(() => 0), lines: [], evidence: [] } };
    }
    return withArena((arena) => {
      const failures = failureList(arena);
      for (const { snapshot, keys, rows, offset } of batches) {
        const records = new Records(
          restoreSnapshot(snapshot, template.columns, arena, { parts, keys, rows }),
          layout,
          arena,
        );
        failures.addRows(0, records, arena.placeWords(rows), template, offset);
      }
      return { batch, failures: failures.finish() };
    });
  };
}
