import { wordsOf } from '../../../wasm/arena.js';
import { entryLength, HASH, sameKey } from '../../keys/key-entry.js';
import type { AggregatePlan, Gathered } from './aggregate-plan.js';
import { type ExactPart, entryOf, exactPartOf, forEachGroup, type Groups, joinFaults, nextGroup } from './groups.js';

/** A third of the slots are in use, on average. */
const SLOT_BYTES = 24;
/** About what an exact part takes, and each state in it. */
const EXACT_BYTES = 350;
const STATE_BYTES = 250;

/** One aggregate of a group, as its accumulator takes it. */
export function exactState(gathered: readonly Gathered[], place: number, groups: Groups, group: number): unknown {
  const { vector, slot } = gathered[place]!;
  return groups.exact.get(group)?.states[place] ?? vector.toExact(groups.cells, group + slot);
}

/** A hash table of groups, in memory. */
export class GroupTable implements Groups {
  /** It has spare doubles at its end, and is replaced as it grows. */
  cells = new Float64Array(64);
  words = wordsOf(this.cells);
  readonly exact = new Map<number, ExactPart>();
  size = 0;
  private used = 0;
  /** Pairs of a hash and where the entry with that hash starts, or zeros. */
  private slots = new Int32Array(32);

  constructor(private readonly plan: Pick<AggregatePlan, 'gathered' | 'width'>) {}

  get byteLength(): number {
    const exactBytes = this.exact.size * (EXACT_BYTES + STATE_BYTES * this.plan.gathered.length);
    return this.used * 8 + this.size * SLOT_BYTES + exactBytes;
  }

  /** Valid until the table changes. */
  get groups(): Groups {
    return { cells: this.cells.subarray(0, this.used), exact: this.exact };
  }

  forEach(visit: (group: number) => void): void {
    forEachGroup(this.words.subarray(0, 2 * this.used), this.plan.width, visit);
  }

  /** The group with this entry's key. If there is none, it adds an empty one. */
  groupOf(words: Int32Array, entry: number): number {
    const { width } = this.plan;
    const slot = this.findSlot(words, entry);
    if (this.slots[slot + 1] !== 0) return (this.slots[slot + 1]! >> 1) - width;
    const length = entryLength(words, entry);
    const group = this.append(slot, words[entry + HASH]!, width + ((length + 1) >> 1));
    for (let cell = 0; cell < width; cell++) this.cells[group + cell] = 0;
    for (let word = 0; word < length; word++) this.words[entryOf(group, width) + word] = words[entry + word]!;
    return group;
  }

  /** Takes in one of `later`, whose records come after all that the table has. `words` is a view of its cells. */
  add(later: Groups, words: Int32Array, from: number): void {
    const { width } = this.plan;
    const entry = entryOf(from, width);
    const slot = this.findSlot(words, entry);
    const part = later.exact.size > 0 ? later.exact.get(from) : undefined;
    if (this.slots[slot + 1] !== 0) {
      this.merge((this.slots[slot + 1]! >> 1) - width, later, from, part);
      return;
    }
    const length = nextGroup(words, from, width) - from;
    const group = this.append(slot, words[entry + HASH]!, length);
    const own = this.words;
    for (let word = 0; word < 2 * length; word++) own[2 * group + word] = words[2 * from + word]!;
    if (part) this.exact.set(group, part);
  }

  /** Keeps its memory, for the next groups. */
  clear(): void {
    this.slots.fill(0);
    this.exact.clear();
    this.size = this.used = 0;
  }

  private merge(group: number, later: Groups, from: number, part: ExactPart | undefined): void {
    const { gathered } = this.plan;
    const own = this.exact.size > 0 ? this.exact.get(group) : undefined;
    for (let place = 0; place < gathered.length; place++) {
      const { vector, slot, accumulator } = gathered[place]!;
      const areInCells = own?.states[place] === undefined && part?.states[place] === undefined;
      if (areInCells && vector.merge(this.cells, group + slot, later.cells, from + slot)) continue;
      exactPartOf(this, group).states[place] = accumulator.merge(
        exactState(gathered, place, this, group),
        exactState(gathered, place, later, from),
      );
    }
    if (part?.fault) exactPartOf(this, group).fault = joinFaults(own?.fault, part.fault);
  }

  private findSlot(words: Int32Array, entry: number): number {
    const { slots } = this;
    const hash = words[entry + HASH]!;
    const mask = slots.length - 1;
    for (let slot = (hash << 1) & mask; ; slot = (slot + 2) & mask) {
      const held = slots[slot + 1]!;
      if (held === 0 || (slots[slot] === hash && sameKey(this.words, held, words, entry))) return slot;
    }
  }

  private append(slot: number, hash: number, length: number): number {
    const group = this.used;
    this.used += length;
    if (this.used > this.cells.length) {
      const cells = new Float64Array(2 * this.used);
      cells.set(this.cells);
      this.cells = cells;
      this.words = wordsOf(cells);
    }
    this.slots[slot] = hash;
    this.slots[slot + 1] = entryOf(group, this.plan.width);
    if (++this.size * 4 > this.slots.length) this.growSlots();
    return group;
  }

  private growSlots(): void {
    const old = this.slots;
    const slots = new Int32Array(old.length * 2);
    const mask = slots.length - 1;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = (old[from]! << 1) & mask;
      while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      slots[slot] = old[from]!;
      slots[slot + 1] = old[from + 1]!;
    }
    this.slots = slots;
  }
}
