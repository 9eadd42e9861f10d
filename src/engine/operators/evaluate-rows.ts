import type { MonoTypeOperatorFunction } from 'rxjs';
import type { Batch } from '../../data/batch.js';
import { RowgateError } from '../../data/errors.js';
import type { Batches, Block, Blocks, Decoder, DecoderSpec } from '../../formats/input.js';
import { isRange } from '../../formats/input.js';
import { ReadPosition } from '../../formats/read-batches.js';
import { createDecoder } from '../../formats/registry.js';
import { heap } from '../../wasm/heap.js';
import { type BatchResult, recordsPerBatch } from '../batch-result.js';
import { detachedResults, type EvaluationSetup, growBatches } from '../evaluate-batch.js';
import type { Message, RunMessage } from '../messages.js';
import type { Items } from '../pull.js';
import { expand } from '../pull.js';
import type { TableState } from '../state/table-state.js';
import { buffersOf } from '../threads/messages.js';
import type { Task, WorkerPool } from '../threads/worker-pool.js';

const FEWEST_SHARED_BLOCKS = 3;
const FEWEST_ENLARGED_BLOCKS = 512;
/** A stream that fills its blocks is likely to go on, so they count for more towards its first worker. */
const HEAVY_BLOCK_BYTES = 2 ** 19;
const HEAVY_BLOCK_WEIGHT = 6;

/** The threads, and how many blocks they could have shared so far. Many parts are worth a worker as one large part is. */
interface SharedWork {
  readonly pool: WorkerPool | undefined;
  blocks: number;
}

interface Evaluated {
  readonly result: BatchResult;
  readonly batch?: Batch | undefined;
}

/**
 * Turns a table's records into batches with their results. The stateless half of every check is fused into one pass
 * over each batch, which runs in whichever thread has read it. The results come out in input order.
 */
export function evaluateRows(pool?: WorkerPool): MonoTypeOperatorFunction<Message> {
  const shared: SharedWork = { pool, blocks: 0 };
  return expand((message): Items<RunMessage> | undefined => {
    if (message.kind === 'part') message.table.beginPart(message.part);
    if (message.kind === 'content') return readContent(message, shared);
    if (message.kind !== 'records') return undefined;
    const { run, table, batch, origin } = message;
    const send = (result: BatchResult): RunMessage => ({
      kind: 'batch',
      run,
      table,
      result,
      batch,
      origin,
      place: table.place(result),
      found: [],
    });
    const result = table.evaluate(batch, origin.records.prechecked);
    return [result instanceof Promise ? result.then<RunMessage>(send) : send(result)];
  });
}

async function* readContent(
  { run, table, input }: Message & { kind: 'content' },
  shared: SharedWork,
): AsyncGenerator<RunMessage> {
  const { content } = input;
  const results = 'batches' in content ? evaluateEach(content.batches, table) : evaluateBlocks(content, table, shared);
  let records = 0;
  for await (const { result, batch } of results) {
    records += result.length;
    if (!('batches' in content)) content.limitRecords?.(recordsPerBatch(result));
    yield {
      kind: 'batch',
      run,
      table,
      result,
      batch,
      place: table.place(result),
      found: [],
      share: input.progress(records),
    };
  }
  for (const notice of input.notices) run.notices.add(notice);
}

async function* evaluateEach(batches: Batches['batches'], table: TableState): AsyncGenerator<Evaluated> {
  for await (const batch of batches) yield { batch, result: await table.evaluate(batch) };
}

async function* evaluateBlocks(content: Blocks, table: TableState, shared: SharedWork): AsyncGenerator<Evaluated> {
  const { pool } = shared;
  const decoder = await createDecoder(content.decoder);
  const position = new ReadPosition(table.nextLine);
  const blocks =
    Symbol.asyncIterator in content.blocks ? content.blocks[Symbol.asyncIterator]() : content.blocks[Symbol.iterator]();
  const unreadBatches = (block: Block): Iterable<Batch> => {
    const unread = isRange(block) ? position.rest(block) : block;
    return unread ? decoder.batches(unread, position.line) : [];
  };
  async function* evaluateHere(block: Block): AsyncGenerator<Evaluated> {
    for (const batch of unreadBatches(block)) {
      position.take(batch);
      const result = await table.evaluate(batch);
      growBatches(decoder, result, table.plan);
      yield { batch, result };
      for (const buffer of buffersOf(result)) heap().giveBackBuffer(buffer);
    }
  }

  // A gate needs the records themselves. Text comes with each result, and this thread decodes the rest again.
  let copies: Iterator<Batch> | undefined;
  try {
    // A part of a few blocks is done before a worker has been told of it.
    const isLarge = (content.blockCount ?? Number.POSITIVE_INFINITY) >= FEWEST_SHARED_BLOCKS;
    const mostWorkers =
      pool && isLarge
        ? pool.workersFor(
            table.tests.flatMap((state) => state?.test ?? []),
            table.checks.length,
          )
        : 0;
    let streamed = 0;
    const isShared = (): boolean => content.blockCount !== undefined || streamed >= FEWEST_SHARED_BLOCKS;
    const countBlock = (block: Block): void => {
      if (content.blockCount !== undefined) return;
      const isHeavy = block instanceof Uint8Array && block.length >= HEAVY_BLOCK_BYTES && !pool?.hasWorkers;
      const weight = isHeavy ? HEAVY_BLOCK_WEIGHT : 1;
      streamed += weight;
      if (isShared()) shared.blocks += weight;
      pool?.expect(shared.blocks, mostWorkers);
    };
    if (pool?.threads === 1) content.enlarge?.();
    if (isLarge) shared.blocks += content.blockCount ?? 0;
    pool?.expect(shared.blocks, mostWorkers);
    while (!pool?.hasWorkers || mostWorkers === 0 || !isShared()) {
      const next = await blocks.next();
      if (next.done) return;
      countBlock(next.value);
      yield* evaluateHere(next.value);
    }
    if (pool.workersDoAll && content.blockCount! >= FEWEST_ENLARGED_BLOCKS) content.enlarge?.();
    let line = position.line;
    for await (const { item: block, result, error } of pool.map(
      { ...evaluationTask(table, content.decoder, decoder), mostWorkers, hasLargeItems: content.hasLargeBlocks },
      blocks,
    )) {
      if (isRange(block)) position.rest(block);
      if (result) {
        if (table.plan.keepsInput && !decoder.isText) copies ??= unreadBatches(block)[Symbol.iterator]();
        if (position.continuesWith(result)) {
          const batch = copies?.next().value;
          position.take(result);
          yield { result, batch };
        }
        continue;
      }
      copies?.return?.();
      copies = undefined;
      // Only this thread knows the line, which a fault of the input must name.
      if (error instanceof RowgateError && block instanceof Uint8Array) for (const _ of decoder.batches(block, line));
      if (error) throw error;
      // What is left of a range whose start was guessed wrong.
      if (isRange(block)) yield* evaluateHere(block);
      line = position.line;
      countBlock(block);
    }
  } finally {
    copies?.return?.();
    // A silent stream may never answer.
    Promise.resolve(blocks.return?.()).catch(() => {});
  }
}

function evaluationTask(table: TableState, spec: DecoderSpec, decoder: Decoder): Task<Block, BatchResult> {
  return {
    name: 'evaluate',
    setup: { evaluation: table.evaluation, decoder: spec, sampled: table.sampled } satisfies EvaluationSetup,
    run: (block) => detachedResults(block, decoder, (batch) => table.evaluate(batch), table.plan),
    // This thread has the records to decode again.
    isForWorkersOnly: table.plan.keepsInput && !decoder.isText,
  };
}
