import { Transform, type TransformCallback } from 'node:stream';
import type { Suite } from '../rules/suite.js';
import { after, type Wait } from '../run/live/turns.js';
import type { Counters } from './counters.js';
import { Intake } from './intake.js';
import type { Counting } from './intake-operator.js';
import type { StreamOptions } from './options.js';
import { planStream } from './stream-plan.js';

const HIGH_WATER_MARK = 4096;

/**
 * The gate as a Node Transform in object mode, from records to their `Checked`. It pauses its source as needed.
 *
 * @example
 * await pipeline(parser, gateStream(rules), loader);
 */
export function gateStream<T = unknown>(rules: Suite, options: StreamOptions<T> = {}): Transform & Counting {
  return new GateStream(rules, options);
}

class GateStream<T> extends Transform implements Counting {
  private readonly intake: Intake<T>;
  private flushed: TransformCallback | undefined;
  private onRead: (() => void) | undefined;

  constructor(rules: Suite, options: StreamOptions<T>) {
    const plan = planStream(rules, options, true);
    super({ objectMode: true, readableHighWaterMark: HIGH_WATER_MARK });
    this.intake = new Intake(plan, options, {
      onChecked: (checked) => {
        for (const each of checked) this.push(each);
      },
      onEnd: () => this.flushed?.(),
      onError: (error) => this.destroy(error as Error),
    });
    this.intake.start();
  }

  counters(): Counters {
    return this.intake.counters();
  }

  override _transform(record: T, _: BufferEncoding, done: TransformCallback): void {
    this.intake.add(record);
    void after(this.intake.room(), () => after(this.readerRoom(), () => void done()));
  }

  override _flush(done: TransformCallback): void {
    this.flushed = done;
    this.intake.end();
  }

  override _read(size: number): void {
    this.onRead?.();
    super._read(size);
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    void this.intake.cancel().then(() => done(error));
  }

  /** Node holds back a Transform only for what it pushes during `_transform`, and batches mostly leave later. */
  private readerRoom(): Wait {
    if (this.readableLength <= HIGH_WATER_MARK) return undefined;
    return new Promise((resolve) => {
      this.onRead = resolve;
    });
  }
}
