import type { ByteSource } from './bytes/byte-source.js';
import { chunksOf } from './bytes/chunk-source.js';
import { Lookahead } from './bytes/lookahead.js';
import { openRaw } from './bytes/raw-source.js';
import { toUtf8 } from './bytes/to-utf8.js';
import { openCsv } from './csv/open-csv.js';
import type { Input, InputFormat, InputOptions, InputSource } from './input.js';
import { formatOfPath, sniffContainer, sniffText } from './registry.js';

export { formatOfPath, stemOf } from './registry.js';

type BinaryFormat = 'arrow' | 'parquet' | 'xlsx';

const BINARY_READERS: Record<BinaryFormat, (source: InputSource, options: InputOptions) => Promise<Input>> = {
  arrow: async (source, options) => (await import('./arrow/open-arrow.js')).openArrow(source, options),
  parquet: async (source, options) => (await import('./parquet/open-parquet.js')).openParquet(source, options),
  xlsx: async (source, options) => (await import('./xlsx/open-workbook.js')).openWorkbook(source, options),
};

/** The format is the one in `options`, else that of a binary signature, the extension, or the text itself. */
export async function openInput(source: InputSource, options: InputOptions): Promise<Input> {
  const raw = await openRaw(source);
  let { bytes } = raw;
  const sniff = async (): ReturnType<typeof sniffContainer> => {
    const ahead = new Lookahead(bytes);
    const found = await sniffContainer(ahead, bytes.name);
    bytes = ahead.from(0);
    return found;
  };
  try {
    let container = await sniff();
    const isZipped = container === 'gzip';
    if (isZipped) {
      bytes = (await import('./bytes/gunzip.js')).gunzip(bytes);
      container = await sniff();
    }
    const format = options.format ?? (container === 'gzip' ? undefined : container) ?? formatOfPath(bytes.name);
    if (!isBinary(format)) {
      const { source: text, original } = await toUtf8(bytes, options);
      bytes = text;
      const input = await openText(bytes, { ...options, format });
      return original?.attachTo(input) ?? input;
    }
    if (!raw.isFile || isZipped) return await openBinaryStream(bytes, format, options);
    await bytes.close();
    return await BINARY_READERS[format](source, options);
  } catch (error) {
    await bytes.close();
    throw error;
  }
}

function isBinary(format: InputFormat | undefined): format is BinaryFormat {
  return format !== undefined && format in BINARY_READERS;
}

async function openText(source: ByteSource, options: InputOptions): Promise<Input> {
  const ahead = new Lookahead(source);
  const named = options.format;
  const format = named === undefined || named === 'json' ? await sniffText(ahead, named === 'json') : named;
  const text = ahead.from(0);
  if (format === 'jsonl') return (await import('./json/open-json-lines.js')).openJsonLines(text, options);
  if (format === 'json') return (await import('./json/open-json-array.js')).openJsonArray(text, options);
  return openCsv(text, options);
}

async function openBinaryStream(bytes: ByteSource, format: BinaryFormat, options: InputOptions): Promise<Input> {
  const input = await BINARY_READERS[format]({ stream: chunksOf(bytes), name: bytes.name }, options);
  return {
    ...input,
    async close(): Promise<void> {
      await bytes.close();
      await input.close();
    },
  };
}
