import { SaxesParser } from 'saxes';
import { encodingOf } from '../../data/encoding.js';
import { RowgateError } from '../../data/errors.js';
import type { Archive } from './archive.js';

export type Attributes = Readonly<Record<string, string | undefined>>;

/** Names come without their namespace prefix. */
export interface XmlVisitor {
  open?(name: string, attributes: Attributes, parent: string | undefined): void;
  text?(text: string, within: string | undefined, parent: string | undefined): void;
  close?(name: string): void;
}

const DEEPEST = 256;

/** Visits a part a chunk at a time, and gives each chunk's size. */
export async function* streamXml(archive: Archive, part: string, visitor: XmlVisitor): AsyncGenerator<number> {
  const parser = new SaxesParser({ position: false, xmlns: false });
  const open: string[] = [];
  let sinceLastTag = 0;
  const text = (characters: string): void => visitor.text?.(characters, open.at(-1), open.at(-2));
  parser.on('opentag', ({ name, attributes }) => {
    const local = name.slice(name.indexOf(':') + 1);
    visitor.open?.(local, attributes, open.at(-1));
    if (open.push(local) > DEEPEST) throw new Error(`its part ${part} is nested too deep`);
    sinceLastTag = 0;
  });
  parser.on('closetag', () => {
    const name = open.pop()!;
    visitor.close?.(name);
  });
  parser.on('text', text);
  parser.on('cdata', text);

  let decoder: TextDecoder | undefined;
  for await (const chunk of archive.read(part)) {
    decoder ??= new TextDecoder(encodingOf(Buffer.from(chunk))?.name, { fatal: true });
    if (sinceLastTag > archive.limits.recordBytes) throw cellTooLarge(archive);
    sinceLastTag += chunk.length;
    parser.write(decoder.decode(chunk, { stream: true }));
    yield chunk.length;
  }
  parser.close();
}

export async function readXml(archive: Archive, part: string, visitor: XmlVisitor): Promise<void> {
  for await (const _ of streamXml(archive, part, visitor));
}

function cellTooLarge({ name, limits }: Archive): RowgateError {
  return new RowgateError(
    `${name}: a cell is longer than ${limits.recordBytes} bytes. If that is intended, raise --max-record-size.`,
    { code: 'INPUT_TOO_LARGE', file: name },
  );
}

/** Text that a cell shows: not a phonetic guide. */
export function isCellText(within: string | undefined, parent: string | undefined): boolean {
  return within === 't' && parent !== 'rPh';
}

/** A workbook writes characters that XML can't hold as `_x000D_`. */
export function unescapeText(text: string): string {
  if (!text.includes('_x')) return text;
  return text.replaceAll(/_x([\da-fA-F]{4})_/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
}
