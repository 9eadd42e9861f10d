import { MessageChannel, type MessagePort, receiveMessageOnPort, type Worker } from 'node:worker_threads';
import { messageOf, RowgateError } from '../../data/errors.js';
import type { Budget } from '../spill/chunk-store.js';
import type { Reply, TaskName, WorkerData, WorkerRequest } from './messages.js';
import { MOST_UNREAD, weightOfResult } from './messages.js';

/** One item of a task, with the results that have yet to be taken. */
export interface Ticket<Item = unknown, Result = unknown> {
  readonly item: Item;
  readonly results: Result[];
  isFinished: boolean;
  error?: unknown;
  /** Undefined for an item of the main thread. */
  readonly worker?: WorkerHandle;
  /** Nobody will take its results. */
  isAbandoned?: boolean;
}

export class WorkerError extends RowgateError {
  constructor(cause: unknown) {
    super(`A worker thread can't start (${messageOf(cause).split('\n')[0]}). To run without one, set --threads 1.`, {
      code: 'ENVIRONMENT_FAILED',
      cause,
    });
  }
}

/** The main thread's end of one worker. */
export class WorkerHandle {
  private readonly port: MessagePort;
  private readonly unread = new Int32Array(new SharedArrayBuffer(4));
  private readonly tickets: Ticket[] = [];
  private setup: unknown;
  private isWarm = false;
  private failure: unknown;

  /** @param onChange Called when a ticket has a new result, or is finished. */
  constructor(
    private readonly worker: Worker,
    budget: Budget,
    private readonly onChange: () => void,
  ) {
    const { port1, port2 } = new MessageChannel();
    this.port = port1.on('message', (reply: Reply) => this.receive(reply));
    worker.postMessage({ port: port2, budget, unread: this.unread } satisfies WorkerData, [port2]);
    this.port.on('messageerror', (error) => this.lose(error));
    this.worker.on('error', (error) => this.lose(this.isWarm ? error : new WorkerError(error)));
    this.worker.on('exit', () => this.lose(new Error('A worker thread ended before its work was done.')));
  }

  /** Until its first reply it gets one item, so that little waits for it to start. */
  canTake(depth: number): boolean {
    return this.tickets.length < (this.isWarm ? depth : 1);
  }

  start<Item, Result>(name: TaskName, setup: unknown, item: Item): Ticket<Item, Result> {
    const ticket: Ticket<Item, Result> = { item, results: [], isFinished: false, worker: this };
    this.tickets.push(ticket);
    if (this.failure) this.lose(this.failure);
    if (setup !== this.setup) this.port.postMessage({ name, setup } satisfies WorkerRequest);
    this.setup = setup;
    this.port.postMessage({ item } satisfies WorkerRequest);
    return ticket;
  }

  /** Takes the replies that have come, without waiting for the event loop. */
  poll(): void {
    for (let got = receiveMessageOnPort(this.port); got; got = receiveMessageOnPort(this.port))
      this.receive(got.message);
  }

  /** Lets the worker go on, if it was waiting for its results to be taken. */
  noteTaken(result: unknown): void {
    if (Atomics.sub(this.unread, 0, weightOfResult(result)) >= MOST_UNREAD) Atomics.notify(this.unread, 0);
  }

  giveBack(spare: ArrayBuffer): void {
    this.port.postMessage({ spare } satisfies WorkerRequest, [spare]);
  }

  async stop(): Promise<void> {
    this.port.close();
    await this.worker.terminate();
  }

  private receive({ result, isLast, error }: Reply): void {
    const ticket = isLast ? this.tickets.shift() : this.tickets[0];
    if (ticket === undefined) return;
    this.isWarm = true;
    if (result !== undefined && ticket.isAbandoned) this.noteTaken(result);
    else if (result !== undefined) ticket.results.push(result);
    if (error) ticket.error = error.fields ? new RowgateError(error.message, error.fields) : new Error(error.message);
    ticket.isFinished = isLast;
    this.onChange();
  }

  /** What it kept may have gone with it, so whatever it is asked from now on fails too. */
  private lose(error: unknown): void {
    this.failure ??= error;
    for (const ticket of this.tickets.splice(0)) Object.assign(ticket, { error, isFinished: true });
    this.onChange();
  }
}
