import type { NumberReading, Numbers, Spans } from '../../data/batch.js';
import type { Storage } from '../../data/data-type.js';
import { type DataType, UNTYPED } from '../../data/data-type.js';
import type { PackedType, PackedValues } from '../../data/packed-column.js';
import type { Arena } from '../../wasm/arena.js';
import { heap, kernels } from '../../wasm/heap.js';
import { measureSpans } from '../../wasm/spans.js';

/** Typed values as a file stores them. None is NULL. */
export interface Values {
  readonly type: DataType;
  /** The standard spelling. */
  text(index: number): string;
  /** For arrays and objects, whose text is JSON. */
  readonly nested?: boolean;
  /** For lists: list `i` holds the items from `offsets[i]` up to `offsets[i + 1]`. */
  readonly list?: { readonly offsets: Int32Array; readonly items: Vector };
  /** For structs. */
  readonly fields?: readonly { readonly name: string; readonly vector: Vector }[];
  /** Where `type` does not say how they are stored. */
  readonly storage?: Storage;
  /** A spelling from which the stored value can be had again, where `text` is not one. */
  stored?(index: number): string;
  /** How many there are, if they are a dictionary's, which many batches pick from. */
  readonly dictionarySize?: number;
  /** For text: all the values. */
  readonly entries?: Spans;
  /** Shortcuts past `text`, which need the kernels. The picks lie in the heap, and the result may lie in the arena. */
  spans?(picks: Int32Array, arena: Arena): Spans | undefined;
  numbers?(picks: Int32Array, reading: NumberReading, arena: Arena): Numbers | undefined;
  /** The picked values, none of them NULL, as a file of this type holds them. */
  packed?(picks: Int32Array, type: PackedType, arena: Arena): PackedValues | undefined;
}

/** The address that a kernel takes for values of one width. Of values outside the heap, only the picked stretch is copied. */
export function addressOfPicked(values: ArrayBufferView, width: number, picks: Int32Array, arena: Arena): number {
  if (heap().holds(values)) return values.byteOffset;
  const { least, most } = measureSpans({ bytes: heap().bytes, starts: picks, ends: picks }, picks.length, arena);
  const size = Math.min((most + 1) * width, values.byteLength) - least * width;
  const copy = arena.copy(new Uint8Array(values.buffer, values.byteOffset + least * width, size));
  // It may be negative, which comes right again as the kernel adds a pick's offset.
  return copy.byteOffset - least * width;
}

export function offsetSpans(bytes: Uint8Array, offsets: Int32Array): Spans {
  return { bytes, starts: offsets.subarray(0, -1), ends: offsets.subarray(1) };
}

export function pickSpans({ bytes, starts, ends }: Spans, picks: Int32Array, arena: Arena): Spans {
  const pick = (positions: Int32Array): Int32Array => {
    const out = arena.words(picks.length);
    kernels()!.pickWords(addressOfPicked(positions, 4, picks, arena), picks.byteOffset, picks.length, out.byteOffset);
    return out;
  };
  return { bytes, starts: pick(starts), ends: pick(ends) };
}

/** Row `i` holds the value at `picks[i]`, or NULL for -1. That one form covers null masks and dictionaries. */
export interface Vector {
  readonly values: Values;
  readonly picks: Int32Array;
}

export function everyIndex(length: number): Int32Array {
  const picks = new Int32Array(length);
  for (let index = 0; index < length; index++) picks[index] = index;
  return picks;
}

/** Follows `picks` through another level of picks, in place. */
export function pickThrough(picks: Int32Array, through: Int32Array): Int32Array {
  for (let row = 0; row < picks.length; row++) {
    const pick = picks[row]!;
    if (pick >= through.length) throw new Error('an index is out of range');
    if (pick >= 0) picks[row] = through[pick]!;
  }
  return picks;
}

export function isLiteral({ nested, type: { kind } }: Values): boolean {
  return nested === true || kind === 'integer' || kind === 'decimal' || kind === 'float' || kind === 'boolean';
}

export function textAt({ values, picks }: Vector, row: number): string | null {
  const pick = picks[row] ?? -1;
  return pick < 0 ? null : values.text(pick);
}

export function storedAt({ values, picks }: Vector, row: number): string | null {
  const pick = picks[row] ?? -1;
  return pick < 0 ? null : (values.stored?.(pick) ?? values.text(pick));
}

export function jsonAt(vector: Vector, row: number): string {
  const text = textAt(vector, row);
  const bare = text !== null && isLiteral(vector.values) && !/^(NaN|-?Infinity)$/.test(text);
  return bare ? text : JSON.stringify(text);
}

/** Several vectors of one type, end to end. */
export function joinVectors(parts: readonly Vector[]): Vector {
  if (parts.length === 1) return parts[0]!;
  const picks = everyIndex(parts.reduce((total, part) => total + part.picks.length, 0));
  const starts: number[] = [];
  let row = 0;
  for (const part of parts) {
    starts.push(row);
    for (const pick of part.picks) {
      if (pick < 0) picks[row] = -1;
      row++;
    }
  }
  const through =
    (spell: typeof textAt) =>
    (index: number): string => {
      const part = starts.findLastIndex((start) => start <= index);
      return spell(parts[part]!, index - starts[part]!)!;
    };
  const { type = UNTYPED, nested = false } = parts[0]?.values ?? {};
  return { values: { type, nested, text: through(textAt), stored: through(storedAt) }, picks };
}
