import { isUtf8 } from 'node:buffer';
import { RowgateError } from '../data/errors.js';
import type { TypedLayout, TypedRecords } from '../engine/typed/typed-check.js';
import type { Copier } from '../formats/copier.js';
import { csvLine } from '../formats/csv/csv-text.js';
import type { TableEncoderClass } from '../formats/encoder.js';
import type { RecordLines } from '../formats/record-lines.js';
import { withArena } from '../wasm/arena.js';

const NOTHING = new Uint8Array(0);

/** Writes the chosen lines, after a header if they are CSV. */
export function lineCopier({ form, columns }: TypedLayout, path: string): Copier<TypedRecords> {
  const names = columns.map(({ name }) => name);
  let header = form === 'csv' ? Buffer.from(csvLine(names, false)) : NOTHING;
  return {
    begin(): Uint8Array {
      const once = header;
      header = NOTHING;
      return once;
    },
    copy({ lines }, rows): Uint8Array {
      const bytes = closeUp(lines!, rows);
      if (isUtf8(bytes)) return bytes;
      throw new RowgateError(
        `Can't write ${path}: a valid record has half of a surrogate pair, which UTF-8 can't hold. Correct the value, or leave out --typed.`,
        { code: 'DESTINATION_FAILED' },
      );
    },
    finish: () => NOTHING,
  };
}

/** Moves the chosen lines together, in place. */
function closeUp({ bytes, bounds }: RecordLines, rows: readonly number[]): Uint8Array {
  let size = 0;
  for (let at = 0; at < rows.length; ) {
    const first = rows[at]!;
    let end = first;
    for (; rows[at] === end; at++) end++;
    if (bounds[first] !== size) bytes.copyWithin(size, bounds[first]!, bounds[end]);
    size += bounds[end]! - bounds[first]!;
  }
  return bytes.subarray(0, size);
}

export function columnCopier(
  layout: TypedLayout & { form: 'packed' },
  Encoder: TableEncoderClass,
): Copier<TypedRecords> {
  const encoder = new Encoder({ columns: layout.columns.map(({ name, packed }) => ({ name, type: packed })) });
  return {
    begin: () => NOTHING,
    copy({ columns }, rows): Uint8Array {
      const { length } = rows;
      if (length === 0) return NOTHING;
      return withArena((arena) => {
        const chosen = columns!.map((column) => ({
          ...column,
          picks: picked(column.picks, rows, arena.words(length)),
        }));
        return encoder.encode({ length, columns: chosen });
      });
    },
    flush: () => encoder.flush?.() ?? NOTHING,
    finish: () => encoder.finish(),
  };
}

function picked(picks: Int32Array, rows: readonly number[], into: Int32Array): Int32Array {
  for (let at = 0; at < rows.length; at++) into[at] = picks[rows[at]!]!;
  return into;
}
