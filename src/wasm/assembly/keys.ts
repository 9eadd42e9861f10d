// The layout of an entry is that of stream/keys/key-entry.ts.
const PARTITIONS: u32 = 256;
const LONG_ENTRY = 0xffff;

@inline
function entryBytes(entry: u32): u32 {
  const words = u32(load<u16>(entry, 10));
  return (words === LONG_ENTRY ? load<u32>(entry, 12) : words) << 2;
}

@inline
function counterOf(entry: u32, ends: u32): u32 {
  return ends + (u32(load<u8>(entry, 3)) << 2);
}

/** Copies entries to `out`, partition after partition, with their batch set. `ends` gets where each stops, in bytes. */
export function sortByPartition(entries: u32, end: u32, batch: u32, ends: u32, out: u32): void {
  for (let partition: u32 = 0; partition < PARTITIONS; partition++) store<u32>(ends + (partition << 2), 0);
  for (let entry = entries; entry < end; entry += entryBytes(entry)) {
    const counter = counterOf(entry, ends);
    store<u32>(counter, load<u32>(counter) + entryBytes(entry));
  }
  let start: u32 = 0;
  for (let counter = ends; counter < ends + (PARTITIONS << 2); counter += 4) {
    const size = load<u32>(counter);
    store<u32>(counter, start);
    start += size;
  }
  for (let entry = entries; entry < end; ) {
    const counter = counterOf(entry, ends);
    const size = entryBytes(entry);
    const to = out + load<u32>(counter);
    store<u32>(counter, to - out + size);
    store<u32>(to, load<u32>(entry));
    store<u32>(to, batch, 4);
    store<u32>(to, load<u32>(entry, 8), 8);
    for (let at: u32 = 12; at < size; at += 4) store<u32>(to + at, load<u32>(entry + at));
    entry += size;
  }
}

/**
 * Makes entries of keys that are `parts` doubles each, from columns that lie `columnBytes` apart, with the hash that
 * `sealEntry` gives. Returns false if one is not finite.
 */
export function numberEntries(columns: u32, columnBytes: u32, parts: u32, length: u32, out: u32): bool {
  const header = (3 + 2 * parts) << 16;
  for (let row: u32 = 0; row < length; row++, columns += 8) {
    let hash: u32 = 0x2545f491;
    let at = out + 12;
    for (let value = columns, left = parts; left > 0; left--, value += columnBytes, at += 8) {
      const low = load<u32>(value);
      let high = load<u32>(value, 4);
      if (high << 1 >= 0xffe00000) return false;
      // -0 has a bit of its own.
      if (((high << 1) | low) === 0) high = 0;
      store<u32>(at, high);
      store<u32>(at, low, 4);
      hash = mix(mix(hash, high), low);
    }
    hash *= 0x85ebca6b;
    store<u32>(out, hash ^ (hash >> 16));
    store<u32>(out, header | row, 8);
    out = at;
  }
  return true;
}

@inline
function mix(hash: u32, word: u32): u32 {
  hash = (hash ^ word) * 0x9e3779b1;
  return hash ^ (hash >> 15);
}
