import { Transform, type TransformCallback } from 'node:stream';
import type { Subscription } from 'rxjs';
import type { Wait } from '../engine/pull.js';
import { after } from '../engine/pull.js';
import type { SuiteOf } from '../rules/suite.js';
import type { Counters } from './counters.js';
import type { StreamOptions } from './options.js';
import type { Counting } from './record-operator.js';
import { RecordStream } from './record-stream.js';
import { planStream } from './stream-plan.js';

const HIGH_WATER_MARK = 4096;

/**
 * The gate as a Node Transform in object mode, from records to their `Checked`. It pauses its source as needed.
 *
 * @example
 * await pipeline(parser, gateStream(rules), loader);
 */
export function gateStream<T = unknown>(rules: SuiteOf<T>, options: StreamOptions<T> = {}): Transform & Counting {
  return new GateStream(rules, options);
}

class GateStream<T> extends Transform implements Counting {
  private readonly stream: RecordStream<T>;
  private readonly subscription: Subscription;
  private flushed: TransformCallback | undefined;
  private onRead: (() => void) | undefined;

  constructor(rules: SuiteOf<T>, options: StreamOptions<T>) {
    const plan = planStream(rules, options, true);
    super({ objectMode: true, readableHighWaterMark: HIGH_WATER_MARK });
    this.stream = new RecordStream(plan, options);
    this.subscription = this.stream.outputs.subscribe({
      next: (output) => {
        if ('checked' in output) for (const each of output.checked) this.push(each);
      },
      complete: () => this.flushed?.(),
      error: (error) => this.destroy(error as Error),
    });
  }

  counters(): Counters {
    return this.stream.counters();
  }

  override _transform(record: T, _: BufferEncoding, done: TransformCallback): void {
    this.stream.source.add(record);
    void after(this.stream.source.whenReady(), () => after(this.whenReaderReady(), () => void done()));
  }

  override _flush(done: TransformCallback): void {
    this.flushed = done;
    this.stream.source.end();
  }

  override _read(size: number): void {
    this.onRead?.();
    super._read(size);
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.subscription?.unsubscribe();
    void this.stream.released.then(() => done(error));
  }

  /** Node holds back a Transform only for what it pushes during `_transform`, and batches mostly leave later. */
  private whenReaderReady(): Wait {
    if (this.readableLength <= HIGH_WATER_MARK) return undefined;
    return new Promise((resolve) => {
      this.onRead = resolve;
    });
  }
}
