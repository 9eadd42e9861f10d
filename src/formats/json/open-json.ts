import type { ByteSource } from '../bytes/byte-source.js';
import type { Input, InputOptions } from '../input.js';
import { detectLayout } from './detect-layout.js';
import type { JsonLinesSpec } from './json-lines-decoder.js';
import { lineBlocks } from './line-blocks.js';
import { TextWindow } from './text-window.js';
import { valueBatches } from './value-batches.js';
import { looksLikeWrapper, whenOneRecord, wrapperNotice } from './wrapper.js';

const BLOCK_BYTES = 2 ** 20;
/** As in CSV, with room for the keys. */
const BLOCK_BYTES_PER_COLUMN = 2048;

export async function openJson(bytes: ByteSource, options: InputOptions, named: 'lines' | 'array'): Promise<Input> {
  const { name } = bytes;
  const { limits, reading } = options;
  const usualBytes = Math.max(BLOCK_BYTES, options.declaredColumns.length * BLOCK_BYTES_PER_COLUMN);
  const window = new TextWindow(bytes, options.blockBytes ?? usualBytes);
  const layout = await detectLayout(window, named, name);
  const decoder: JsonLinesSpec = { format: 'jsonl', name, limits, reading };
  const content =
    layout === 'lines' ? lineBlocks(window, decoder) : { batches: valueBatches(window, layout === 'array', decoder) };
  const mayWrap = layout !== 'array' && looksLikeWrapper(window.bytes, options.declaredColumns);
  const notices: string[] = [];
  return {
    name,
    format: layout === 'array' ? 'json' : 'jsonl',
    columns: undefined,
    firstLine: 1,
    preamble: bytes.hasBom ? Buffer.from('\uFEFF') : undefined,
    notices,
    progress: () => bytes.progress(),
    content: mayWrap ? whenOneRecord(content, () => notices.push(wrapperNotice(name))) : content,
    close: () => bytes.close(),
  };
}
