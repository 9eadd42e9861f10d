import type { Batch } from '../data/batch.js';
import type { FileRange, Input } from './input.js';
import { isRange } from './input.js';
import { createDecoder } from './registry.js';

/** Tracks how far a file's ranges have been read. The next record is known to start there. */
export class ReadPosition {
  private offset: number | undefined;

  constructor(public line: number) {}

  /** False for a batch that does not start here: its thread guessed wrong. */
  continuesWith({ extent }: Pick<Batch, 'extent'>): boolean {
    return extent === undefined || extent.start === this.offset;
  }

  take({ extent, lineCount }: Pick<Batch, 'extent' | 'lineCount'>): void {
    this.offset = extent?.end;
    this.line += lineCount;
  }

  /** What is still to be read of a range, once all those before it have been taken. */
  rest(range: FileRange): FileRange | undefined {
    this.offset ??= range.from;
    return this.offset < range.to ? { ...range, from: this.offset } : undefined;
  }
}

/** Decodes an input on this thread. */
export async function* batchesOf({ content, firstLine }: Pick<Input, 'content' | 'firstLine'>): AsyncGenerator<Batch> {
  if ('batches' in content) return yield* content.batches;
  const decoder = await createDecoder(content.decoder);
  const position = new ReadPosition(firstLine);
  for await (const block of content.blocks) {
    const unread = isRange(block) ? position.rest(block) : block;
    for (const batch of unread ? decoder.batches(unread, position.line) : []) {
      position.take(batch);
      yield batch;
    }
  }
}
