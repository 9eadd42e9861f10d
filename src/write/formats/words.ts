// Tests on four bytes at once. Each gives a number that is zero when no byte matches.

export function hasByteBelow(word: number, bound: number): number {
  return (word - Math.imul(bound, 0x01010101)) & ~word & 0x80808080;
}

export function hasByte(word: number, byte: number): number {
  return hasByteBelow(word ^ Math.imul(byte, 0x01010101), 1);
}
