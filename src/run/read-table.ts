import type { Observable } from 'rxjs';
import type { Batch } from '../data/batch.js';
import type { InvalidRow } from '../data/invalid-row.js';
import type { Findings } from '../engine/batch-result.js';
import { inspectorOf } from '../engine/evaluate-batch.js';
import { pull, type Room } from '../engine/pull.js';
import type { Validation } from '../engine/state/run.js';
import type { TableState } from '../engine/state/table-state.js';
import type { WorkerPool } from '../engine/threads/worker-pool.js';
import { createDecoder } from '../formats/create-decoder.js';
import type { Input } from '../formats/input.js';
import { batchesOf } from './batches-of.js';
import type { Progress } from './options.js';

/** A batch's evidence is all alive at once. With more than this, the garbage collector spends its time copying it. */
const FAILURES_PER_BLOCK = 1024;
const FEWEST_RECORDS = 256;

/** Sees all of a table's records, which are therefore read on this thread. */
export interface TableTap {
  part(input: Input): Promise<void>;
  /** Called once the batch's findings have been counted. */
  batch(batch: Batch): Promise<void>;
}

export interface Reading {
  readonly tapOf?: ((table: TableState) => TableTap | undefined) | undefined;
  readonly validation: Validation;
  readonly pool: WorkerPool;
  readonly room: Room;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

export type Parts = (neededColumns: readonly string[] | undefined) => AsyncIterable<Input>;

/** Pulls a table's parts through its rule operators and its counter. */
export function readTable(table: TableState, parts: Parts, reading: Reading): Observable<InvalidRow> {
  const room = async (): Promise<void> => {
    await table.room();
    await reading.room();
  };
  return pull(findingsOf(table, parts, reading), room).pipe(table.tally());
}

async function* findingsOf(
  table: TableState,
  parts: Parts,
  { validation, pool, onProgress, tapOf }: Reading,
): AsyncGenerator<Findings> {
  const { spec, checks, neededColumns } = await validation.open(table);
  const inspect = inspectorOf(spec, checks);
  const tap = tapOf?.(table);
  // A function can't cross threads.
  const shareable = !spec.jobs.some(({ job }) => job.kind === 'test' && job.test.shape.kind === 'custom');

  async function* findingsOfPart(input: Input): AsyncGenerator<Findings> {
    const { content } = input;
    if (tap || 'batches' in content) {
      await tap?.part(input);
      for await (const batch of batchesOf(input)) {
        yield inspect(batch);
        await tap?.batch(batch);
      }
      return;
    }
    const decoder = await createDecoder(content.decoder);
    const inspectHere = (block: Uint8Array): Findings | Promise<Findings> =>
      inspect(decoder.decode(block, content.line?.()));
    if (shareable) yield* pool.inspect({ content, spec, inspectHere, progress: () => input.progress() });
    else for await (const block of content.blocks) yield inspectHere(block);
  }

  for await (const input of parts(tap ? undefined : neededColumns)) {
    const { name, columns, nestedColumns, firstLine } = input;
    table.beginPart({ name, columns, nestedColumns, firstLine });
    for await (const findings of findingsOfPart(input)) {
      if ('blocks' in input.content) input.content.limitRecords?.(recordsPerBlock(findings));
      yield findings;
      onProgress?.({ table: table.plan.table.name, records: table.records, share: input.progress() });
    }
    for (const notice of input.notices) validation.run.notices.add(notice);
  }
  table.close();
}

function recordsPerBlock({ length, failures }: Findings): number {
  if (failures.length === 0) return Number.POSITIVE_INFINITY;
  return Math.max(FEWEST_RECORDS, Math.ceil((length * FAILURES_PER_BLOCK) / failures.length));
}
