import type { Blocks } from '../../formats/input.js';
import type { Findings } from '../batch-result.js';
import type { InspectionSpec } from '../evaluate-batch.js';
import { detachBuffers } from './messages.js';
import { type Ticket, WorkerHandle } from './worker-handle.js';

/** A worker takes about as long to start as this many blocks take to inspect. */
const BLOCKS_PER_WORKER = 24;
/** Each worker builds every check for itself, and this many take about as much memory as the worker does. */
const CHECKS_PER_WORKER = 1000;
const MOST_WAITING = 16;
const SETTLED = Promise.resolve();

export interface BlockWork {
  readonly content: Blocks;
  readonly spec: InspectionSpec;
  readonly inspectHere: (block: Uint8Array) => Findings | Promise<Findings>;
  readonly progress: () => number | undefined;
}

/** Shares blocks between workers and the main thread. Workers start only once there is enough for them to do. */
export class WorkerPool {
  private readonly workers: WorkerHandle[] = [];
  private blocksSeen = 0;

  constructor(private readonly mostWorkers: number) {}

  /** The findings of each block, in input order. */
  async *inspect(work: BlockWork): AsyncGenerator<Findings> {
    const blocks = work.content.blocks[Symbol.asyncIterator]();
    const waiting: Ticket[] = [];
    const mostWorkers = Math.floor(
      this.mostWorkers / Math.max(1, Math.ceil(work.spec.jobs.length / CHECKS_PER_WORKER)),
    );
    try {
      for (let count = 1; ; count++) {
        const next = blocks.next();
        // A slow source must not hold back findings that are ready.
        const arrived =
          waiting.length === 0
            ? SETTLED
            : next.then(
                () => 'block' as const,
                () => 'block' as const,
              );
        while (waiting[0] && (await Promise.race([arrived, waiting[0].settled])) !== 'block') yield taken(waiting);
        const { done, value: block } = await next;
        if (done) break;
        this.grow(mostWorkers, count, work.progress());
        for (const worker of this.workers) worker.poll();
        waiting.push(await this.assign(block, work, mostWorkers, waiting.length > 0));
        while (waiting[0] && (waiting[0].outcome || waiting.length > MOST_WAITING * this.workers.length)) {
          await waiting[0].settled;
          yield taken(waiting);
        }
      }
      while (waiting[0]) {
        await waiting[0].settled;
        yield taken(waiting);
      }
    } finally {
      blocks.return?.().catch(() => {});
    }
  }

  async stop(): Promise<void> {
    await Promise.all(this.workers.splice(0).map((worker) => worker.stop()));
  }

  private grow(mostWorkers: number, blocksOfPart: number, progress: number | undefined): void {
    const expected = Math.max(++this.blocksSeen, progress ? blocksOfPart / progress : 0);
    const wanted = Math.min(mostWorkers, Math.floor(expected / BLOCKS_PER_WORKER));
    while (this.workers.length < wanted) this.workers.push(new WorkerHandle());
  }

  private async assign(block: Uint8Array, work: BlockWork, mostWorkers: number, mustWait: boolean): Promise<Ticket> {
    const worker = this.workers.find(({ hasRoom }, place) => hasRoom && place < mostWorkers);
    if (worker) return worker.inspect(work.spec, work.content.decoder, block, work.content.line?.());
    const findings = await work.inspectHere(block);
    if (mustWait) detachBuffers(findings);
    return { outcome: { take: () => findings }, settled: SETTLED };
  }
}

function taken(waiting: Ticket[]): Findings {
  const outcome = waiting.shift()!.outcome!;
  if ('error' in outcome) throw outcome.error;
  return outcome.take();
}
