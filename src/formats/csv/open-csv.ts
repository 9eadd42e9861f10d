import { UNTYPED } from '../../data/data-type.js';
import type { ByteSource } from '../bytes/byte-source.js';
import { Lookahead } from '../bytes/lookahead.js';
import { requireUtf8 } from '../bytes/require-utf8.js';
import type { Input, InputOptions } from '../input.js';
import { Head, NeedsMoreInput } from './head.js';
import { detectLayout, type Layout } from './layout.js';
import { Splitter } from './splitter.js';
import { settleFiller } from './trailing-filler.js';

const BLOCK_BYTES = 1024 * 1024;
/** Each column costs a fixed time in each block, so the blocks of a very wide table must still hold many records. */
const BLOCK_BYTES_PER_COLUMN = 1024;

export async function openCsv(source: ByteSource, options: InputOptions): Promise<Input> {
  const { name } = source;
  const ahead = new Lookahead(source);
  const { spec, firstRecord, notices } = await readLayout(name, ahead, options);
  const top = ahead.bytes.subarray(0, firstRecord.offset);
  requireUtf8(top, name, 1);
  const splitter = new Splitter(ahead.from(firstRecord.offset), spec, {
    firstLine: firstRecord.line,
    blockBytes: Math.max(1, options.blockBytes ?? Math.max(BLOCK_BYTES, spec.names.length * BLOCK_BYTES_PER_COLUMN)),
    recordBytes: options.limits.recordBytes,
  });
  const blocks = splitter.blocks();
  const keepsEmptyRows = spec.names.length === 1 || options.reading.keepEmptyRows || options.isSeed;
  return {
    name,
    format: options.format === 'tsv' ? 'tsv' : 'csv',
    columns: spec.names.map((columnName) => ({ name: columnName, type: UNTYPED })),
    firstLine: firstRecord.line,
    preamble: Buffer.concat([Buffer.from(source.hasBom ? '\ufeff' : ''), top]),
    notices,
    progress: () => source.progress(),
    content: {
      decoder: spec,
      blocks: keepsEmptyRows ? blocks : settleFiller(blocks, spec, name, notices),
      limitRecords: (records) => splitter.limitRecords(records),
    },
    close: () => source.close(),
  };
}

async function readLayout(name: string, ahead: Lookahead, options: InputOptions): Promise<Layout> {
  for (;;) {
    await ahead.readMore();
    try {
      return detectLayout(new Head(name, ahead.bytes, ahead.atEnd, options.limits), options);
    } catch (error) {
      if (!(error instanceof NeedsMoreInput)) throw error;
    }
  }
}
