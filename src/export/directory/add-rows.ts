import { constants, createReadStream, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { RowgateError } from '../../data/errors.js';
import { readAt } from '../files/appended-file.js';
import { AtomicFile } from '../files/atomic-file.js';
import { writingAsync } from '../files/write-error.js';

const [LINE_FEED, QUOTE] = [0x0a, 0x22];

interface Layout {
  /** The size of the header that starts the window's own file. */
  readonly headerBytes: number;
  readonly existingHeader: Buffer;
  /** How many columns the window has after the existing ones. */
  readonly addedColumns: number;
}

/** Adds the rows of a window's unpublished CSV file to the table that stands in its place, and flushes them to disk. */
export function addRows(window: AtomicFile, layout: Layout): Promise<void> {
  const { path, target, temporary } = window;
  const { headerBytes, existingHeader, addedColumns } = layout;
  return writingAsync(path, async () => {
    if (addedColumns === 0 && statSync(temporary).size === headerBytes) return;
    if (!readAt(target, 0, existingHeader.length).equals(existingHeader)) {
      throw new RowgateError(
        `Can't add to ${path}: its header has changed since the last window. Give each stream its own --store or --schema.`,
        { code: 'DESTINATION_FAILED', file: path },
      );
    }
    await (addedColumns === 0 ? append(window, headerBytes) : widen(window, layout));
  });
}

/** In place, since copying the table for each window would take ever longer. A write that fails is taken back. */
async function append({ target, temporary }: AtomicFile, headerBytes: number): Promise<void> {
  const table = await open(target, constants.O_WRONLY | constants.O_APPEND);
  const { size } = statSync(target);
  try {
    for await (const bytes of createReadStream(temporary, { start: headerBytes, highWaterMark: 2 ** 20 }))
      await table.appendFile(bytes);
    await table.sync();
  } catch (error) {
    await table.truncate(size).catch(() => {});
    throw error;
  } finally {
    await table.close();
  }
}

/** Writes the table again under the wider header, with NULL in the new columns of its earlier rows. */
async function widen({ path, target, temporary }: AtomicFile, layout: Layout): Promise<void> {
  const table = new AtomicFile(path, { prepared: true });
  const padding = Buffer.from(','.repeat(layout.addedColumns));
  try {
    table.write(readAt(temporary, 0, layout.headerBytes));
    let isQuoted = false;
    for await (const bytes of createReadStream(target, { start: layout.existingHeader.length })) {
      const pieces: Buffer[] = [];
      let start = 0;
      for (let at = 0; at < bytes.length; at++) {
        if (bytes[at] === QUOTE) isQuoted = !isQuoted;
        if (bytes[at] !== LINE_FEED || isQuoted) continue;
        pieces.push(bytes.subarray(start, at), padding);
        start = at;
      }
      table.write(Buffer.concat([...pieces, bytes.subarray(start)]));
    }
    for await (const bytes of createReadStream(temporary, { start: layout.headerBytes })) table.write(bytes);
    await table.commit();
  } finally {
    table.abort();
  }
}
