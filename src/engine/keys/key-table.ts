import { entryLength, HASH, sameKey } from './key-entry.js';

export const ABSENT = 0;

/** Where the entry with this key starts in `arena`, or ABSENT. */
export function findKey(slots: Int32Array, arena: Int32Array, words: Int32Array, at: number): number {
  const mask = slots.length - 1;
  for (let slot = words[at + HASH]! & mask; ; slot = (slot + 1) & mask) {
    const entry = slots[slot]!;
    if (entry === ABSENT || sameKey(arena, entry, words, at)) return entry;
  }
}

/** The first entry of each distinct key, in memory. Two words come before each: its batch, and its records' count. */
export class KeyTable {
  slots = new Int32Array(64);
  arena = new Int32Array(256);
  size = 0;
  /** The number of keys with more than one record. */
  repeated = 0;
  /** How many words come before each entry. */
  readonly wordsBefore: number;
  private used = 0;

  /** @param spareWords Further words for each key, ahead of those two. They are the caller's to set. */
  constructor(spareWords = 0) {
    this.wordsBefore = spareWords + 2;
  }

  get byteLength(): number {
    return this.slots.byteLength + this.arena.byteLength;
  }

  get entryBytes(): number {
    return this.used * 4;
  }

  /** Counts the entry's record, and returns where the first entry with its key starts in the arena. */
  add(words: Int32Array, at: number, batch = 0): number {
    const { slots } = this;
    const mask = slots.length - 1;
    let slot = words[at + HASH]! & mask;
    for (; slots[slot] !== ABSENT; slot = (slot + 1) & mask) {
      const entry = slots[slot]!;
      if (!sameKey(this.arena, entry, words, at)) continue;
      if (++this.arena[entry - 1]! === 2) this.repeated++;
      return entry;
    }
    const entry = this.copyIn(words, at, batch);
    slots[slot] = entry;
    if (++this.size * 2 > slots.length) this.growSlots();
    return entry;
  }

  countOf(entry: number): number {
    return this.arena[entry - 1]! >>> 0;
  }

  /** The batch of the key's first record. */
  batchOf(entry: number): number {
    return this.arena[entry - 2]!;
  }

  /** Visits the entries in the order added. */
  forEach(visit: (entry: number) => void): void {
    const { wordsBefore } = this;
    for (let entry = wordsBefore; entry < this.used; entry += entryLength(this.arena, entry) + wordsBefore)
      visit(entry);
  }

  /** Keeps its memory, for the next partition. */
  clear(): void {
    this.slots.fill(ABSENT);
    this.size = 0;
    this.repeated = 0;
    this.used = 0;
  }

  private copyIn(words: Int32Array, at: number, batch: number): number {
    const length = entryLength(words, at);
    const entry = this.used + this.wordsBefore;
    if (entry + length > this.arena.length) {
      const grown = new Int32Array(Math.ceil((entry + length) * 1.5));
      grown.set(this.arena);
      this.arena = grown;
    }
    const { arena } = this;
    arena[entry - 2] = batch;
    arena[entry - 1] = 1;
    for (let word = 0; word < length; word++) arena[entry + word] = words[at + word]!;
    this.used = entry + length;
    return entry;
  }

  private growSlots(): void {
    const slots = new Int32Array(this.slots.length * 2);
    const mask = slots.length - 1;
    this.forEach((entry) => {
      let slot = this.arena[entry + HASH]! & mask;
      while (slots[slot] !== ABSENT) slot = (slot + 1) & mask;
      slots[slot] = entry;
    });
    this.slots = slots;
  }
}
