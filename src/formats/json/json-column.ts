import type { Column, NumberReading, Numbers, Spans } from '../../data/batch.js';
import type { Arena } from '../../wasm/arena.js';
import { heap, kernels } from '../../wasm/heap.js';
import { gatherSpans } from '../../wasm/spans.js';
import { cellText } from '../csv/cell-text.js';
import { decodeUnusual } from '../decode-numbers.js';
import { ambiguousField } from '../objects/find-field.js';
import type { KeyMatch } from './keys.js';

/** The cells of one key, as `findJsonCells` writes them. */
interface Cells {
  readonly match: KeyMatch;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  readonly flags: Uint8Array;
}

const [NO_CELLS, NESTED_CELLS] = [0, 2];
const MOMENT_KINDS = ['date', 'timestamp', 'instant'];
const FLOAT_SCALE = -1;
const LARGEST_KERNEL_SCALE = 15;

/** `matches` are the keys that the name could mean, the best first. */
export function jsonColumn(
  name: string,
  matches: readonly KeyMatch[],
  rows: number,
  length: number,
  arena: Arena,
): Column | undefined {
  const wasm = kernels()!;
  const found: Cells[] = [];
  let size = 0;
  for (const match of matches) {
    const starts = arena.words(length);
    const endsAndSize = arena.words(length + 1);
    const ends = endsAndSize.subarray(0, length);
    const flags = arena.bytes(length);
    const kind = wasm.findJsonCells(rows, length, match.key, starts.byteOffset, ends.byteOffset, flags.byteOffset);
    size += endsAndSize[length]!;
    if (kind === NESTED_CELLS) {
      const out = arena.allocate(endsAndSize[length]!);
      wasm.compactJsonCells(starts.byteOffset, ends.byteOffset, flags.byteOffset, length, out);
    }
    if (kind !== NO_CELLS) found.push({ match, starts, ends, flags });
  }
  // Compacting and merging can only make the cells smaller than `size`.
  if (found.length > 1) mergeCells(name, found);
  const best = found[0];
  return best && new JsonColumn({ bytes: heap().bytes, starts: best.starts, ends: best.ends, size }, best.flags, arena);
}

/** Fills the gaps in the first key's cells. Each record is matched on its own, so where a block ends changes nothing. */
function mergeCells(name: string, found: readonly Cells[]): void {
  const best = found[0]!;
  const isMissing = ({ starts, flags }: Cells, row: number): boolean => starts[row]! < 0 && flags[row] === 0;
  const chosen = Array.from(best.starts, () => best.match);
  for (const other of found.slice(1)) {
    for (let row = 0; row < chosen.length; row++) {
      if (isMissing(other, row)) continue;
      if (isMissing(best, row)) {
        best.starts[row] = other.starts[row]!;
        best.ends[row] = other.ends[row]!;
        best.flags[row] = other.flags[row]!;
        chosen[row] = other.match;
      } else if (!chosen[row]!.exact) throw ambiguousField(name, chosen[row]!.path, other.match.path);
    }
  }
}

class JsonColumn implements Column {
  constructor(
    private readonly cells: Spans & { readonly bytes: Buffer },
    private readonly flags: Uint8Array,
    private readonly arena: Arena,
  ) {}

  text(row: number): string | null {
    const { bytes, starts, ends } = this.cells;
    return starts[row]! < 0 ? null : cellText(bytes, starts[row]!, ends[row]!);
  }

  isJsonLiteral(row: number): boolean {
    return this.flags[row] === 1 && this.cells.starts[row]! >= 0;
  }

  jsonLiterals(): Uint8Array {
    return this.flags;
  }

  spans(): Spans {
    return this.cells;
  }

  spansAt(rows: Int32Array): Spans {
    return gatherSpans(this.cells, rows, this.arena);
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
    if (result > 1) return decodeUnusual(this.cells, values, reading);
    return { values, unusualCount: 0, areStandard: scale === 0 && result === 0 };
  }
}
