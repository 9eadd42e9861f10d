import type { MonoTypeOperatorFunction } from 'rxjs';
import type { Chunk } from '../../formats/bytes/scratch-file.js';
import { readChunk } from '../../formats/bytes/scratch-file.js';
import type { BatchPlace, Tally } from '../checks/check.js';
import type { WaitingChild } from '../checks/lookup-check.js';
import { LookupCheck } from '../checks/lookup-check.js';
import { withFaults } from '../checks/row-selector.js';
import { failureList } from '../evidence/failure-list.js';
import type { Message } from '../messages.js';
import { SnapshotLog } from '../spill/snapshot-log.js';
import type { ParentKeys } from '../state/planned-check.js';
import { tallyChecks } from './tally.js';

/**
 * Gathers each parent's keys, which its child's check then looks up batch by batch. A child that was read before its
 * parent, as a table that refers to itself is, has its records looked up at the end.
 */
export function resolveLookups(): MonoTypeOperatorFunction<Message> {
  return tallyChecks(({ check, spec, parentKeys }, table, { scratch }) => {
    if (parentKeys === undefined) return undefined;
    if (spec.kind === 'parent-keys') return gathering(parentKeys);
    if (!(check instanceof LookupCheck && check.waitsForParent)) return undefined;
    return waitingForParent(check, parentKeys, new SnapshotLog(check.template.columns, table.plan, scratch));
  });
}

function gathering(keys: ParentKeys): Tally<Int32Array> {
  return { add: (entries, { index }) => void keys.log.append(entries, index), finish: () => [] };
}

function waitingForParent(check: LookupCheck, parentKeys: ParentKeys, snapshots: SnapshotLog): Tally<WaitingChild> {
  const batches: { readonly place: BatchPlace; readonly selected: Chunk | undefined }[] = [];
  return {
    add({ snapshot, selected }, place): undefined {
      snapshots.chunks[place.index] = snapshot;
      batches.push({ place, selected });
    },
    *finish() {
      const keys = parentKeys.keySet();
      for (const { place, selected } of batches) {
        const records = snapshots.records(place.index);
        const rows = selected && readChunk(selected, records.arena.bytes(selected.length), 0);
        const { orphans, faults } = check.findOrphans(records, rows, keys);
        const failures = failureList(records.arena);
        failures.addRows(0, records, records.arena.placeWords(orphans), check.template);
        const evidence = faults.map(({ row, reason }) => check.template.fault(records, row, reason));
        failures.addEach(
          0,
          records,
          faults.map(({ row }) => row),
          evidence,
        );
        const resultRows = withFaults(orphans, faults).map((row) => [check.subject.text(records, row)]);
        yield { failures: [{ place, failures: failures.finish() }], resultRows };
      }
      snapshots.release();
    },
  };
}
