import { createReadStream } from 'node:fs';
import type { OutputColumn } from '../../data/column-batch.js';
import type { Encoder } from '../encoder.js';
import type { WrittenRow } from '../format.js';
import { LineEncoder } from '../line-encoder.js';

export function jsonLinesEncoder(columns: readonly OutputColumn[]): Encoder {
  return new LineEncoder(columns, {
    kind: 'json',
    header: '',
    prefixes: columns.map(({ name }, index) => `${index === 0 ? '{' : ','}${JSON.stringify(name)}:`),
    lineEnd: '}\n',
    cell: (text) => JSON.stringify(text),
  });
}

/** Reads back a file that `jsonLinesEncoder` wrote. */
export async function* readJsonLinesRows(path: string): AsyncGenerator<WrittenRow> {
  const { createInterface } = await import('node:readline');
  const input = createReadStream(path);
  try {
    for await (const line of createInterface({ input })) if (line.trim() !== '') yield JSON.parse(line) ?? {};
  } finally {
    input.destroy();
  }
}
