// A JavaScript string can hold half of a surrogate pair, and UTF-8 has the same U+FFFD for every such half.
// WTF-8 is UTF-8 in which each half keeps three bytes of its own, so that different texts have different bytes.

const LONE_SURROGATE = /\p{Cs}/u;

export function hasLoneSurrogate(text: string): boolean {
  return LONE_SURROGATE.test(text);
}

/** Returns how many bytes it wrote, which is `Buffer.byteLength(text)`. */
export function writeWtf8(text: string, bytes: Buffer, start: number): number {
  const size = bytes.write(text, start);
  if (size === text.length || !hasLoneSurrogate(text)) return size;
  let at = start;
  for (const character of text) {
    const unit = character.charCodeAt(0);
    if (hasLoneSurrogate(character)) bytes.set([0xed, 0x80 | ((unit >> 6) & 0x3f), 0x80 | (unit & 0x3f)], at);
    at += Buffer.byteLength(character);
  }
  return size;
}

export function toWtf8(text: string): Buffer {
  const bytes = Buffer.allocUnsafe(Buffer.byteLength(text));
  writeWtf8(text, bytes, 0);
  return bytes;
}

export function fromWtf8(bytes: Buffer): string {
  let text = '';
  let done = 0;
  for (let at = bytes.indexOf(0xed); at >= 0; at = bytes.indexOf(0xed, at + 1)) {
    const [second = 0, third = 0] = bytes.subarray(at + 1, at + 3);
    if (second >> 5 !== 0b101 || third >> 6 !== 0b10) continue;
    text += bytes.toString('utf8', done, at) + String.fromCharCode(0xd000 | ((second & 0x3f) << 6) | (third & 0x3f));
    done = at + 3;
  }
  return text + bytes.toString('utf8', done);
}
