import { UNTYPED } from '../../data/data-type.js';
import { BlockSizes } from '../bytes/block-sizes.js';
import type { ByteSource } from '../bytes/byte-source.js';
import { FileRanges } from '../bytes/file-ranges.js';
import { Lookahead } from '../bytes/lookahead.js';
import { requireUtf8 } from '../bytes/require-utf8.js';
import type { Block, Input } from '../input.js';
import { Footer } from './footer.js';
import { Head, NeedsMoreInput } from './head.js';
import { type CsvOptions, detectLayout, type Layout } from './layout.js';
import { Splitter } from './splitter.js';
import type { CsvSpec } from './syntax.js';
import { TrailingEmptyRows } from './trailing-empty-rows.js';

const BLOCK_BYTES_PER_COLUMN = 1024;

export async function openCsv(source: ByteSource, options: CsvOptions): Promise<Input> {
  const { name } = source;
  const ahead = new Lookahead(source);
  const { spec, writtenNames, firstRecord, notices } = await readLayout(name, ahead, options);
  const top = ahead.bytes.subarray(0, firstRecord.offset);
  requireUtf8(top, name, 1);
  const body = ahead.from(firstRecord.offset);
  const sizes = new BlockSizes(options.blockBytes, spec.names.length * BLOCK_BYTES_PER_COLUMN);
  const keepsEmptyRows = spec.names.length === 1 || options.reading.keepEmptyRows || options.isSeed;
  const emptyRows = keepsEmptyRows ? undefined : new TrailingEmptyRows(spec, notices);
  const { skipFooter } = options.reading;
  const footer = skipFooter ? new Footer(spec, skipFooter, notices) : undefined;
  const whole = footer ? undefined : body.file;
  const file = whole && emptyRows ? emptyRows.takeFrom(whole) : whole;
  return {
    name,
    format: options.format === 'tsv' ? 'tsv' : 'csv',
    columns: spec.names.map((columnName) => ({ name: columnName, type: UNTYPED })),
    writtenNames,
    footer: footer && (() => footer.bytes),
    firstLine: firstRecord.line,
    preamble: Buffer.concat([Buffer.from(source.hasBom ? '\ufeff' : ''), top]),
    notices,
    ...(file
      ? inRanges({ ...spec, file }, new FileRanges(file, sizes), emptyRows)
      : asStream(spec, new Splitter(body, spec, sizes, firstRecord.line), footer, emptyRows, source)),
    close: () => source.close(),
  };
}

type Content = Pick<Input, 'content' | 'progress'>;

function inRanges(decoder: CsvSpec, ranges: FileRanges, emptyRows: TrailingEmptyRows | undefined): Content {
  function* blocks(): Generator<Block> {
    yield* ranges;
    if (emptyRows) yield* emptyRows.finish();
  }
  return {
    content: {
      decoder,
      blocks: blocks(),
      blockCount: ranges.count,
      limitRecords: (records) => ranges.limitRecords(records),
      enlarge: () => ranges.enlarge(),
    },
    progress: () => ranges.progress(),
  };
}

function asStream(
  decoder: CsvSpec,
  splitter: Splitter,
  footer: Footer | undefined,
  emptyRows: TrailingEmptyRows | undefined,
  source: ByteSource,
): Content {
  const rows = footer ? footer.holdBack(splitter) : splitter.blocks();
  const blocks = emptyRows ? emptyRows.holdBack(rows) : rows;
  return {
    content: { decoder, blocks, limitRecords: (records) => splitter.limitRecords(records) },
    progress: () => source.progress(),
  };
}

async function readLayout(name: string, ahead: Lookahead, options: CsvOptions): Promise<Layout> {
  for (;;) {
    await ahead.readMore();
    try {
      return detectLayout(new Head(name, ahead.bytes, ahead.atEnd, options.limits), options);
    } catch (error) {
      if (!(error instanceof NeedsMoreInput)) throw error;
    }
  }
}
