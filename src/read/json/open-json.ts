import type { ByteSource } from '../byte-source.js';
import type { Input, InputOptions } from '../input.js';
import { detectLayout } from './detect-layout.js';
import type { JsonLinesSpec } from './json-lines-decoder.js';
import { lineBlocks } from './line-blocks.js';
import { TextWindow } from './text-window.js';
import { valueBatches } from './value-batches.js';

const BLOCK_BYTES = 2 ** 19;

export async function openJson(bytes: ByteSource, options: InputOptions, named: 'lines' | 'array'): Promise<Input> {
  const { name } = bytes;
  const { limits, reading } = options;
  const window = new TextWindow(bytes, options.blockBytes ?? BLOCK_BYTES);
  const layout = await detectLayout(window, named, name);
  const decoder: JsonLinesSpec = { format: 'jsonl', name, limits, reading };
  return {
    name,
    format: layout === 'array' ? 'json' : 'jsonl',
    columns: undefined,
    firstLine: 1,
    preamble: bytes.hasBom ? Buffer.from('\uFEFF') : undefined,
    encode: bytes.encode,
    notices: [],
    progress: () => bytes.progress(),
    content:
      layout === 'lines'
        ? { decoder, blocks: lineBlocks(window, name, limits) }
        : { batches: valueBatches(window, layout === 'array', decoder) },
    close: () => bytes.close(),
  };
}
