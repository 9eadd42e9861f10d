import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import type Iconv from 'iconv-lite';
import { RowgateError } from './errors.js';

/** Loaded at its first use, since UTF-8 needs none of it. Rules are read synchronously, so `import()` won't do. */
let library: typeof Iconv | undefined;
const iconv = (): typeof Iconv => (library ??= createRequire(import.meta.url)('iconv-lite') as typeof Iconv);

const [LF, CR, QUOTE, COMMA] = [0x0a, 0x0d, 0x22, 0x2c];
const HEAD_BYTES = 4096;
/**
 * Matches the first line end or comma in UTF-16. Other zero bytes can mislead, since some Chinese characters hold one.
 */
const UTF16_BREAK = /^(?:..)*?(\0[\r\n,]|[\r\n,]\0)/s;

export interface Decoded {
  readonly text: string;
  readonly isValid: boolean;
}

/** Whether a byte is a line end, a quote or a comma. These bytes never occur inside a multi-byte character. */
export function isBreak(code: number | undefined, isLineEndOnly: boolean): boolean {
  return code === LF || code === CR || (!isLineEndOnly && (code === QUOTE || code === COMMA));
}

/** Turns the bytes of one encoding other than UTF-8 into text, for data and for rules. */
export class Encoding {
  /** How many bytes an ASCII character takes. */
  readonly width: number;
  /** ISO-2022-JP encodes Japanese as printable ASCII bytes, so it can be cut only at a line end. */
  readonly breaksAtLinesOnly: boolean;
  /** iconv-lite lacks ISO-2022-JP and x-mac-cyrillic, and its table for macintosh has no euro sign. */
  private readonly isInLibrary: boolean;

  constructor(readonly name: string) {
    this.width = name.startsWith('utf-16') ? 2 : 1;
    this.breaksAtLinesOnly = name === 'iso-2022-jp';
    this.isInLibrary = iconv().encodingExists(name) && name !== 'macintosh';
  }

  /** Whether the bytes can be cut after the character at `at`, and each side decoded alone. */
  isBreakAt(bytes: Uint8Array, at: number): boolean {
    if (this.width === 1) return isBreak(bytes[at], this.breaksAtLinesOnly);
    const low = this.name === 'utf-16le' ? at : at + 1;
    return bytes[low ^ 1] === 0 && isBreak(bytes[low], false);
  }

  /** Decodes whole characters, keeping any byte order mark. The text stops before the first field that is not valid. */
  decode(bytes: Buffer): Decoded {
    const whole = this.decodePlain(bytes);
    if (whole !== undefined) return { text: whole, isValid: true };
    // Field by field, so that no value depends on where a read happened to end.
    let text = '';
    for (let start = 0, end = 0; start < bytes.length; start = end) {
      do end += this.width;
      while (end < bytes.length && !this.isBreakAt(bytes, end - this.width));
      const field = bytes.subarray(start, end);
      const decoded = this.decodePlain(field) ?? this.decodeStrictly(field);
      if (decoded === undefined) return { text, isValid: false };
      text += decoded;
    }
    return { text, isValid: true };
  }

  /** Encodes text that rowgate adds to an output. Undefined if the encoding lacks one of its characters. */
  encode(text: string): Buffer | undefined {
    const bytes = iconv().encode(text, iconv().encodingExists(this.name) ? this.name : 'ascii');
    return this.decode(bytes).text === text ? bytes : undefined;
  }

  private decodePlain(bytes: Buffer): string | undefined {
    if (!this.isInLibrary || bytes.length % this.width !== 0) return undefined;
    const text = iconv().decode(bytes, this.name, { stripBOM: false });
    return /[\ufffd\p{Surrogate}]/u.test(text) ? undefined : text;
  }

  /**
   * iconv-lite gives U+FFFD alike for damage and for valid text that its tables lack, such as a user-defined character
   * or 0x81 in windows-1252. Node's decoder tells them apart.
   */
  private decodeStrictly(bytes: Buffer): string | undefined {
    try {
      const decoder = new TextDecoder(this.name, { fatal: true, ignoreBOM: true });
      return decoder.decode(bytes, { stream: true }) + decoder.decode();
    } catch {
      return undefined;
    }
  }
}

/** The standard name for what `--encoding` says. As on the web, `latin1` means windows-1252. */
export function encodingName(stated: string): string {
  const label = stated.trim().toLowerCase().replace(/-sig$/, '');
  if (/^utf-?16$/.test(label)) return 'utf-16';
  // Python's and Windows' names for the standard encodings.
  const standardLabel = label
    .replace(/^(latin|utf)[-_]?(\d+)[-_]?/, (_, family, size) => `${family}${family === 'utf' ? '-' : ''}${size}`)
    .replace(/^cp932$/, 'ms932')
    .replace(/^cp936$/, 'gbk')
    .replace(/^cp949$/, 'windows-949');
  for (const candidate of [label, standardLabel]) {
    try {
      return new TextDecoder(candidate).encoding;
    } catch {}
  }
  // The DOS code pages and the like. iconv-lite's other names include some that are no text, such as hex.
  if (/^(cp|ibm|iso-8859-)\d+$/.test(label) && iconv().encodingExists(label)) return label;
  throw new RowgateError(
    `--encoding ${JSON.stringify(stated)} is not known. Use a name such as utf-8, utf-16le, windows-1252 or shift_jis.`,
  );
}

/** Whether `head` is enough for `encodingOf` to decide, so that a slow pipe is not waited for any longer. */
export function showsEncoding(head: Buffer, named: string | undefined): boolean {
  const start = head.toString('latin1', 0, HEAD_BYTES);
  if (start.length === HEAD_BYTES) return true;
  if (start.length < 4 || !/[\r\n]/.test(start)) return false;
  return !mayBeUtf16(start, named) || UTF16_BREAK.test(start);
}

/**
 * Detects a file's encoding from its first bytes. Undefined means UTF-8. A byte order mark overrides `named`. With
 * neither, UTF-16 is recognized by the zero byte in an ASCII character, which also gives the byte order.
 */
export function encodingOf(head: Buffer, named?: string): Encoding | undefined {
  const start = head.toString('latin1', 0, HEAD_BYTES);
  if (start.startsWith('\xef\xbb\xbf')) return undefined;
  const unmarked = mayBeUtf16(start, named) ? (UTF16_BREAK.exec(start) ?? /^(\0[^\0]|[^\0]\0)/.exec(start)) : null;
  const sign = (/^(\xff\xfe|\xfe\xff)/.exec(start) ?? unmarked)?.[1];
  if (sign === undefined && named !== 'utf-16') return named && named !== 'utf-8' ? new Encoding(named) : undefined;
  const read = (name: string): string => iconv().decode(Buffer.from(sign ?? '', 'latin1'), name);
  return new Encoding(read('utf-16') === read('utf-16le') ? 'utf-16le' : 'utf-16be');
}

/** The text of a whole file, with any byte order mark. */
export function decodeFile(bytes: Buffer): Decoded {
  return encodingOf(bytes)?.decode(bytes) ?? { text: bytes.toString(), isValid: isUtf8(bytes) };
}

/** A file whose first line is UTF-8 is not UTF-16, unless that line has a zero byte, or about half are controls. */
function mayBeUtf16(start: string, named: string | undefined): boolean {
  if (named !== undefined) return named === 'utf-16';
  const line = Buffer.from(start.slice(0, Math.max(2, start.search(/[\r\n]|$/))), 'latin1');
  const controls = line.filter((byte) => byte < 0x09 || (byte > CR && byte < 0x20));
  return (
    !isUtf8(line) ||
    controls.includes(0) ||
    controls.length * 2 >= line.length - 1 ||
    (controls.length > 0 && start[line.length + 1] === '\0')
  );
}
