import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { RowgateError } from '../../data/errors.js';
import type { DecoderSpec } from '../../formats/input.js';
import type { Findings } from '../batch-result.js';
import type { InspectionSpec } from '../evaluate-batch.js';
import type { Reply, Request } from './messages.js';
import { unpackFailures } from './packed-failures.js';

/** Enough that a worker is not left idle while the main thread is busy with a block of its own. */
const BLOCKS_AHEAD = 4;

/** One block's findings, which may be still to come. */
export interface Ticket {
  outcome: { take(): Findings } | { readonly error: Error } | undefined;
  readonly settled: Promise<void>;
}

interface Pending {
  readonly buffer: Uint8Array;
  readonly settle: (outcome: NonNullable<Ticket['outcome']>) => void;
}

/** The main thread's end of one worker. */
export class WorkerHandle {
  private readonly worker: Worker;
  private readonly port: MessagePort;
  private readonly pending: Pending[] = [];
  private readonly spareBuffers: Uint8Array[] = [];
  private spec: InspectionSpec | undefined;
  private decoder: DecoderSpec | undefined;
  private warm = false;
  private lost = false;

  constructor() {
    const { port1, port2 } = new MessageChannel();
    this.port = port1.on('message', (reply: Reply) => this.receive(reply));
    this.worker = new Worker(new URL('./worker.js', import.meta.url), {
      workerData: port2,
      transferList: [port2],
      execArgv: [],
    });
    this.port.on('messageerror', (error) => this.lose(error));
    this.worker.on('error', (error) => this.lose(error));
    this.worker.on('exit', () => this.lose(new Error('A worker thread ended before its work was done.')));
  }

  /** Until its first reply it gets one block, so that little waits for it to start. */
  get hasRoom(): boolean {
    return !this.lost && this.pending.length < (this.warm ? BLOCKS_AHEAD : 1);
  }

  /** Takes the replies that have come, without waiting for the event loop. */
  poll(): void {
    for (let got = receiveMessageOnPort(this.port); got; got = receiveMessageOnPort(this.port))
      this.receive(got.message);
  }

  inspect(spec: InspectionSpec, decoder: DecoderSpec, block: Uint8Array, line: number | undefined): Ticket {
    if (spec !== this.spec) this.send({ kind: 'table', spec });
    if (decoder !== this.decoder) this.send({ kind: 'part', decoder });
    [this.spec, this.decoder] = [spec, decoder];
    const spare = this.spareBuffers.pop();
    const buffer =
      spare && spare.length >= block.length ? spare : new Uint8Array(new SharedArrayBuffer(block.length * 2));
    buffer.set(block);
    this.send({ kind: 'block', block: buffer.subarray(0, block.length), line });
    const ticket: Ticket = {
      outcome: undefined,
      settled: new Promise((resolve) => {
        const settle: Pending['settle'] = (outcome) => {
          ticket.outcome = outcome;
          resolve();
        };
        this.pending.push({ buffer, settle });
      }),
    };
    return ticket;
  }

  async stop(): Promise<void> {
    this.port.close();
    await this.worker.terminate();
  }

  private lose(error: Error): void {
    this.lost = true;
    for (const { settle } of this.pending.splice(0)) settle({ error });
  }

  private send(request: Request): void {
    this.port.postMessage(request);
  }

  private receive(reply: Reply): void {
    const pending = this.pending.shift();
    if (pending === undefined) return;
    this.warm = true;
    this.spareBuffers.push(pending.buffer);
    if ('error' in reply) pending.settle({ error: new (reply.expected ? RowgateError : Error)(reply.error) });
    else pending.settle({ take: () => ({ ...reply.findings, failures: unpackFailures(reply.failures) }) });
  }
}
