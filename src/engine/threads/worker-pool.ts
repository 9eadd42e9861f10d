import type { Worker } from 'node:worker_threads';
import { isInCode } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import { copyBytes } from '../../wasm/arena.js';
import { heap } from '../../wasm/heap.js';
import type { Budget } from '../spill/chunk-store.js';
import type { TaskName } from './messages.js';
import { buffersOf, MOST_UNREAD, weightOfResult } from './messages.js';
import { startWorker } from './start-worker.js';
import type { Ticket } from './worker-handle.js';
import { WorkerError, WorkerHandle } from './worker-handle.js';

/** A worker takes about as long to start as this many blocks take to evaluate. */
const BLOCKS_PER_WORKER = 24;
/** Each worker builds every check for itself, and this many take about as much memory as the worker does. */
const CHECKS_PER_WORKER = 1000;
/** From this many threads on, the main one has enough to do in taking the others' results. */
const MANY_THREADS = 4;
/** Enough that a worker is not left idle while the main thread is busy with an item of its own. */
const ITEMS_AHEAD = 2;
/** For each worker: how many items may be started before the earliest has been taken. */
const MOST_STARTED = 32;

/** A smaller buffer is not worth a message. */
const LEAST_RETURNED_BYTES = 2 ** 18;

/** Work on items that are plain data, which any thread can do. */
export interface Task<Item, Result> {
  readonly name: TaskName;
  /** From this, a worker makes its own `run`. */
  readonly setup: unknown;
  run(item: Item): Iterable<Result>;
  readonly mostWorkers?: number;
  readonly isForWorkersOnly?: boolean;
  /** A large item that waited for one worker would leave the other threads idle at the end. */
  readonly hasLargeItems?: boolean;
}

/** One result of an item, or with no result the item's end. */
export interface TaskStep<Item, Result> {
  readonly item: Item;
  readonly result?: Result;
  readonly error?: unknown;
}

/** Shares a run's work between workers and the main thread. Workers start only once there is enough for them to do. */
export class WorkerPool {
  private readonly workers: WorkerHandle[] = [];
  private readonly mostWorkers: number;

  private isStopped = false;
  private wake: (() => void) | undefined;

  /** @param earlyWorker One that is already running, to be the first. */
  constructor(
    readonly threads: number,
    private readonly budget: Budget,
    private readonly earlyWorker?: Worker,
  ) {
    this.mostWorkers = threads >= MANY_THREADS ? threads : threads - 1;
  }

  get hasWorkers(): boolean {
    return this.workers.length > 0;
  }

  /** Whether the main thread only takes the others' results. */
  get workersDoAll(): boolean {
    return this.workers.length >= this.threads;
  }

  /** How many workers may evaluate these tests. */
  workersFor(tests: readonly Test[], checks = tests.length): number {
    // A function can't cross threads.
    if (tests.some(({ shape }) => isInCode(shape))) return 0;
    return Math.floor(this.mostWorkers / Math.max(1, Math.ceil(checks / CHECKS_PER_WORKER)));
  }

  /** Starts as many workers as a part of so many blocks is worth. */
  expect(blocks: number, mostWorkers: number): void {
    const wanted = this.isStopped ? 0 : Math.min(mostWorkers, Math.floor(blocks / BLOCKS_PER_WORKER));
    while (this.workers.length < wanted) {
      // A thread that has ended has the id -1.
      const early = this.hasWorkers || this.earlyWorker?.threadId === -1 ? undefined : this.earlyWorker;
      this.workers.push(new WorkerHandle(early ?? newWorker(), this.budget, () => this.wake?.()));
    }
  }

  /** The results of the items, in order, each on loan until the next. The main thread takes an item whenever it would otherwise wait. */
  async *map<Item, Result>(
    task: Task<Item, Result>,
    items: Iterator<Item> | AsyncIterator<Item>,
  ): AsyncGenerator<TaskStep<Item, Result>> {
    const source = new ItemSource(items, () => this.wake?.());
    const started: Ticket<Item, Result>[] = [];
    let own: { readonly ticket: Ticket<Item, Result>; readonly results: Iterator<Result> } | undefined;
    let unread = 0;
    try {
      while (!this.isStopped) {
        const workers = this.workers.slice(0, task.mostWorkers);
        const hasItem = (): boolean => started.length < MOST_STARTED * workers.length && source.isReady();
        for (const worker of workers) worker.poll();
        for (let depth = 1; depth <= (task.hasLargeItems ? 1 : ITEMS_AHEAD); depth++) {
          for (const worker of workers)
            if (worker.canTake(depth) && hasItem()) started.push(worker.start(task.name, task.setup, source.take()));
        }

        const first = started[0];
        if (first?.results.length) {
          const result = first.results.shift()!;
          if (first.worker) first.worker.noteTaken(result);
          else unread -= weightOfResult(result);
          yield { item: first.item, result };
          for (const buffer of buffersOf(result)) {
            if (!first.worker) heap().giveBackBuffer(buffer);
            else if (buffer.byteLength > LEAST_RETURNED_BYTES) first.worker.giveBack(buffer);
          }
        } else if (first?.isFinished) {
          started.shift();
          yield { item: first.item, error: first.error };
          source.recycle(first.item);
        } else if (own && (own.ticket === first || unread < MOST_UNREAD)) {
          unread += advance(own.ticket, own.results);
          if (own.ticket.isFinished) own = undefined;
        } else if (!own && !task.isForWorkersOnly && workers.length < this.threads && hasItem()) {
          const ticket: Ticket<Item, Result> = { item: source.take(), results: [], isFinished: false };
          own = { ticket, results: resultsHere(task, ticket.item) };
          started.push(ticket);
        } else if (first === undefined && source.hasEnded()) return;
        else {
          await new Promise<void>((resolve) => {
            this.wake = resolve;
          });
        }
      }
      throw new Error('The run was stopped.');
    } finally {
      own?.results.return?.();
      for (const ticket of started) {
        ticket.isAbandoned = true;
        for (const result of ticket.results) ticket.worker?.noteTaken(result);
      }
    }
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.wake?.();
    await Promise.all(this.workers.splice(0).map((worker) => worker.stop()));
  }
}

function newWorker(): Worker {
  try {
    return startWorker();
  } catch (error) {
    throw new WorkerError(error);
  }
}

/** Every result of a task, in order, from the pool's threads if it has any. */
export async function* resultsOf<Item, Result>(
  task: Task<Item, Result>,
  items: Iterable<Item>,
  pool: WorkerPool | undefined,
): AsyncGenerator<Result> {
  if (!pool?.hasWorkers) {
    for (const item of items) {
      for (const result of task.run(item)) {
        yield result;
        for (const buffer of buffersOf(result)) heap().giveBackBuffer(buffer);
      }
    }
    return;
  }
  for await (const { result, error } of pool.map(task, items[Symbol.iterator]())) {
    if (error) throw error;
    if (result) yield result;
  }
}

function* resultsHere<Item, Result>(task: Task<Item, Result>, item: Item): Generator<Result> {
  yield* task.run(item);
}

/** Works out one more result on this thread, and gives its weight. */
function advance<Result>(ticket: Ticket<unknown, Result>, results: Iterator<Result>): number {
  try {
    const { done, value } = results.next();
    if (done) ticket.isFinished = true;
    else ticket.results.push(value);
    return done ? 0 : weightOfResult(value);
  } catch (error) {
    Object.assign(ticket, { error, isFinished: true });
    return 0;
  }
}

/** A task's items, read one ahead. Bytes are on loan, so they are copied to memory that the threads share. */
class ItemSource<Item> {
  private next: IteratorResult<Item> | undefined;
  private failure: { readonly error: unknown } | undefined;
  private isWaiting = false;
  private readonly spareBuffers: ArrayBufferLike[] = [];

  constructor(
    private readonly items: Iterator<Item> | AsyncIterator<Item>,
    private readonly onArrival: () => void,
  ) {}

  isReady(): boolean {
    if (this.next === undefined && !this.isWaiting) this.fetch();
    return this.next !== undefined && !this.next.done;
  }

  /** Throws what ended the items, if that was an error. Ask only when all the earlier ones have been dealt with. */
  hasEnded(): boolean {
    if (this.failure) throw this.failure.error;
    return this.next?.done === true;
  }

  take(): Item {
    const item: Item = this.next!.value;
    this.next = undefined;
    if (!(item instanceof Uint8Array)) return item;
    const spare = this.spareBuffers.pop();
    const buffer = spare && spare.byteLength >= item.length ? spare : new SharedArrayBuffer(item.length * 2);
    return copyBytes(item, new Uint8Array(buffer, 0, item.length)) as Item;
  }

  recycle(item: Item): void {
    if (item instanceof Uint8Array) this.spareBuffers.push(item.buffer);
  }

  private fetch(): void {
    const next = this.items.next();
    if (!('then' in next)) {
      this.next = next;
      return;
    }
    this.isWaiting = true;
    const arrive = (arrived: IteratorResult<Item>): void => {
      [this.next, this.isWaiting] = [arrived, false];
      this.onArrival();
    };
    next.then(arrive, (error: unknown) => {
      this.failure = { error };
      arrive({ done: true, value: undefined });
    });
  }
}
