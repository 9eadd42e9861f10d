import { matchColumn } from '../../data/column-names.js';
import type { Batches, Blocks } from '../input.js';
import type { TextWindow } from './text-window.js';

// An API's answer often holds its records in one object, `{"data": [...]}`, which reads as a single record.

const HEAD_BYTES = 4096;
const ARRAY_OF_OBJECTS = /"([^"\\]*)"\s*:\s*\[\s*\{/;

/** Whether the input starts with an array of objects that the rules don't know as a column. */
export function looksLikeWrapper(head: Buffer, declaredColumns: readonly string[]): boolean {
  const key = ARRAY_OF_OBJECTS.exec(head.toString('utf8', 0, HEAD_BYTES))?.[1];
  return key !== undefined && matchColumn(key, declaredColumns).length === 0;
}

/** Reads on until it is plain that JSON Lines has a second record, but no further than one record may reach. */
export async function hasSecondLine(window: TextWindow, recordBytes: number): Promise<boolean> {
  while (filledLines(window.bytes) < 2) {
    if (window.ended || window.bytes.length > recordBytes) return false;
    await window.fill();
  }
  return true;
}

export function wrapperNotice(name: string): string {
  return `${name} is one JSON object, and was read as one record. If its records are in an array inside it, take them out first (jq -c '.data[]').`;
}

/** The same content, which calls back at its end if it held exactly one record. */
export function whenOneRecord(content: Blocks | Batches, callback: () => void): Blocks | Batches {
  async function* counted<Item>(
    items: Iterable<Item> | AsyncIterable<Item>,
    count: (item: Item) => number,
  ): AsyncGenerator<Item> {
    let records = 0;
    for await (const item of items) {
      if (records < 2) records += count(item);
      yield item;
    }
    if (records === 1) callback();
  }
  if ('batches' in content) return { batches: counted(content.batches, (batch) => batch.length) };
  return { ...content, blocks: counted(content.blocks as AsyncIterable<Uint8Array>, filledLines) };
}

function filledLines(block: Uint8Array): number {
  return new TextDecoder().decode(block).match(/\S[^\r\n]*/g)?.length ?? 0;
}
