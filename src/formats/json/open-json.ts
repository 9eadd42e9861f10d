import { BlockSizes } from '../bytes/block-sizes.js';
import type { ByteSource } from '../bytes/byte-source.js';
import { FileRanges } from '../bytes/file-ranges.js';
import type { Input, InputOptions } from '../input.js';
import { asReturned } from '../returned/added-columns.js';
import { startsLikeReturnedJson } from '../returned/returned-header.js';
import { detectLayout } from './detect-layout.js';
import type { JsonLinesSpec } from './json-lines-decoder.js';
import { jsonKernels } from './json-scanner.js';
import { lineBlocks } from './line-blocks.js';
import { TextWindow } from './text-window.js';
import { valueBatches } from './value-batches.js';
import { hasSecondLine, looksLikeWrapper, whenOneRecord, wrapperNotice } from './wrapper.js';

/** As in CSV, with room for the keys. */
const BLOCK_BYTES_PER_COLUMN = 2048;
/** The keys make a record about twice as long. */
const BULK = 2;

export async function openJson(
  bytes: ByteSource,
  options: InputOptions,
  named: 'lines' | 'array',
  mayBeReturned = true,
): Promise<Input> {
  // Without WebAssembly, this fails before any record is read.
  jsonKernels();
  const { name, file } = bytes;
  const { limits, reading, aliases } = options;
  const sizes = new BlockSizes(options.blockBytes, options.declaredColumns.length * BLOCK_BYTES_PER_COLUMN, BULK);
  const window = new TextWindow(bytes, sizes);
  const layout = await detectLayout(window, named, name);
  if (mayBeReturned && layout === 'lines' && startsLikeReturnedJson(window.bytes)) {
    const own = (await import('../returned/returned-json.js')).ownRecords(Buffer.from(window.bytes), bytes, options);
    if (own) return asReturned(await openJson(own, options, 'lines', false));
  }
  const decoder: JsonLinesSpec = { format: 'jsonl', name, limits, reading, aliases };
  const mayWrap =
    layout !== 'array' && looksLikeWrapper(window.bytes, [...options.declaredColumns, ...(aliases?.keys() ?? [])]);
  const notices: string[] = [];
  const input = {
    name,
    format: layout === 'array' ? 'json' : 'jsonl',
    columns: undefined,
    firstLine: 1,
    preamble: bytes.hasBom ? Buffer.from('\uFEFF') : undefined,
    notices,
    close: () => bytes.close(),
  } satisfies Partial<Input>;
  // A wrapper's notice depends on the count of records, which only the one reader of a stream knows.
  if (layout === 'lines' && file && (!mayWrap || (await hasSecondLine(window, limits.recordBytes)))) {
    const ranges = new FileRanges(file, sizes);
    const content = {
      decoder: { ...decoder, file },
      blocks: ranges,
      blockCount: ranges.count,
      limitRecords: (records: number) => ranges.limitRecords(records),
    };
    return { ...input, content, progress: () => ranges.progress() };
  }
  const content =
    layout === 'lines' ? lineBlocks(window, decoder) : { batches: valueBatches(window, layout === 'array', decoder) };
  return {
    ...input,
    content: mayWrap ? whenOneRecord(content, () => notices.push(wrapperNotice(name))) : content,
    progress: () => bytes.progress(),
  };
}
