const SHORT = 12;

/** A short ASCII cell is made in JavaScript, in half the time of a call to native code. `bytes` must run on past it. */
export function cellText(bytes: Buffer, start: number, end: number): string {
  if (end - start > SHORT) return bytes.toString(undefined, start, end);
  for (let at = start; at < end; at++) if (bytes[at]! >= 0x80) return bytes.toString(undefined, start, end);
  // biome-ignore format: twelve alike read best in rows
  return String.fromCharCode(
    bytes[start]!, bytes[start + 1]!, bytes[start + 2]!, bytes[start + 3]!,
    bytes[start + 4]!, bytes[start + 5]!, bytes[start + 6]!, bytes[start + 7]!,
    bytes[start + 8]!, bytes[start + 9]!, bytes[start + 10]!, bytes[start + 11]!,
  ).slice(0, end - start);
}
