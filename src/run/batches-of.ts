import type { Batch } from '../data/batch.js';
import { createDecoder } from '../formats/create-decoder.js';
import type { Input } from '../formats/input.js';

/** Decodes an input on this thread, for a caller that needs the batches themselves. */
export async function* batchesOf({ content }: Input): AsyncGenerator<Batch> {
  if ('batches' in content) return yield* content.batches;
  const decoder = await createDecoder(content.decoder);
  for await (const block of content.blocks) yield decoder.decode(block, content.line?.());
}
