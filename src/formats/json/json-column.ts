import type { Column, NumberReading, Numbers, Spans } from '../../data/batch.js';
import type { Arena } from '../../wasm/arena.js';
import * as codes from '../../wasm/assembly/json/codes.js';
import { SHORT_CELL_BYTES } from '../../wasm/assembly/short-cell-bytes.js';
import { heap, kernels } from '../../wasm/heap.js';
import { gatherSpans } from '../../wasm/spans.js';
import { cellText } from '../csv/cell-text.js';
import { decodeUnusual, MOMENT_KINDS } from '../decode-numbers.js';
import { ambiguousField } from '../objects/find-field.js';
import type { KeyMatch } from './keys.js';

/** The cells of one key, as `findJsonColumns` writes them. */
export interface Cells {
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  readonly flags: Uint8Array;
  readonly size: number;
  /** Some are arrays or objects, whose white space is to be removed. */
  readonly isLoose?: boolean;
}

export interface FoundKey {
  readonly match: KeyMatch;
  readonly cells: Cells;
}

const FLOAT_SCALE = -1;
const LARGEST_KERNEL_SCALE = 15;

/** The cells of each key, in one pass over the records. Undefined for a key that no row has. */
export function findCells(
  matches: readonly KeyMatch[],
  rows: number,
  length: number,
  arena: Arena,
  compacts = true,
): (FoundKey | undefined)[] {
  const wasm = kernels()!;
  const arrays = matches.map(() => ({
    starts: arena.words(length),
    ends: arena.words(length),
    flags: arena.bytes(length),
  }));
  const entries = arena.placeWords(
    arrays.flatMap(({ starts, ends, flags }, place) => [
      matches[place]!.key,
      starts.byteOffset,
      ends.byteOffset,
      flags.byteOffset,
      0,
      0,
      0,
    ]),
  );
  wasm.findJsonColumns(
    rows,
    length,
    entries.byteOffset,
    matches.length,
    arena.allocate(matches.length * length * SHORT_CELL_BYTES),
  );
  return arrays.map(({ starts, ends, flags }, place) => {
    const size = entries[(place * codes.COLUMN_BYTES + codes.COLUMN_SIZE) / 4]!;
    const kind = entries[(place * codes.COLUMN_BYTES + codes.COLUMN_KIND) / 4]!;
    const isLoose = compacts && kind === codes.HAS_NESTED_CELLS;
    return kind === 0 ? undefined : { match: matches[place]!, cells: { starts, ends, flags, size, isLoose } };
  });
}

/** `found` are the keys that the name could mean, the best first. */
export function jsonColumn(name: string, found: readonly FoundKey[], arena: Arena): Column | undefined {
  if (found.length === 0) return undefined;
  if (found.length > 1) mergeCells(name, found);
  const { starts, ends, flags } = found[0]!.cells;
  // Compacting and merging can only make the cells smaller than this.
  const size = found.reduce((sum, { cells }) => sum + cells.size, 0);
  const isLoose = found.some(({ cells }) => cells.isLoose);
  return new JsonColumn({ bytes: heap().bytes, starts, ends, size }, flags, arena, isLoose);
}

/** Fills the gaps in the first key's cells. Each record is matched on its own, so where a block ends changes nothing. */
function mergeCells(name: string, found: readonly FoundKey[]): void {
  const best = found[0]!.cells;
  const isMissing = ({ starts, flags }: Cells, row: number): boolean => starts[row]! < 0 && flags[row] === 0;
  const chosen = Array.from(best.starts, () => found[0]!.match);
  for (const { match, cells: other } of found.slice(1)) {
    for (let row = 0; row < chosen.length; row++) {
      if (isMissing(other, row)) continue;
      if (isMissing(best, row)) {
        best.starts[row] = other.starts[row]!;
        best.ends[row] = other.ends[row]!;
        best.flags[row] = other.flags[row]!;
        chosen[row] = match;
      } else if (!chosen[row]!.exact) throw ambiguousField(name, chosen[row]!.path, match.path);
    }
  }
}

export class JsonColumn implements Column {
  /** @param isLoose Its arrays and objects lose their white space when their text is first asked for. */
  constructor(
    private cells: Spans & { readonly bytes: Buffer },
    private readonly flags: Uint8Array,
    private readonly arena: Arena,
    private isLoose = false,
  ) {}

  text(row: number): string | null {
    const { bytes, starts, ends } = this.spans();
    return starts[row]! < 0 ? null : cellText(bytes, starts[row]!, ends[row]!);
  }

  isJsonLiteral(row: number): boolean {
    return this.flags[row] === 1 && this.cells.starts[row]! >= 0;
  }

  jsonLiterals(): Uint8Array {
    return this.flags;
  }

  spans(): Spans & { readonly bytes: Buffer } {
    if (!this.isLoose) return this.cells;
    const { starts, ends, size } = this.cells;
    const out = this.arena.allocate(size!);
    kernels()!.compactJsonCells(starts.byteOffset, ends.byteOffset, this.flags.byteOffset, starts.length, out);
    [this.cells, this.isLoose] = [{ ...this.cells, bytes: heap().bytes }, false];
    return this.cells;
  }

  looseSpans(): Spans {
    return this.cells;
  }

  spansAt(rows: Int32Array): Spans {
    return gatherSpans(this.spans(), rows, this.arena);
  }

  numbers(reading: NumberReading): Numbers | undefined {
    const scale = reading.kind === 'scaled' ? reading.scale : FLOAT_SCALE;
    if (reading.kind === 'boolean' || scale > LARGEST_KERNEL_SCALE) return undefined;
    const { starts, ends } = this.cells;
    const values = this.arena.numbers(starts.length);
    const kind = MOMENT_KINDS.indexOf(reading.kind);
    const result = kernels()!.readJsonNumbers(
      starts.byteOffset,
      ends.byteOffset,
      values.length,
      values.byteOffset,
      kind,
      scale,
    );
    if (result > 1 && kind >= 0) return decodeUnusual(this.cells, values, reading);
    return { values, unusualCount: result >> 1, areStandard: scale === 0 && result === 0 };
  }
}
