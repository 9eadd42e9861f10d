import { posix } from 'node:path';
import { matchColumn } from '../../data/column-names.js';
import { RowgateError } from '../../data/errors.js';
import { RETURNED_SHEET } from '../returned/added-columns.js';
import type { Archive } from './archive.js';
import { type NumberStyle, numberStyle } from './number-formats.js';
import type { SharedStrings } from './shared-strings.js';
import { isCellText, readXml, unescapeText } from './xml-part.js';

export interface Sheet {
  readonly name: string;
  readonly part: string;
  readonly hidden: boolean;
}

export interface Workbook {
  readonly sheets: readonly Sheet[];
  readonly strings: SharedStrings;
  readonly styles: readonly NumberStyle[];
  readonly date1904: boolean;
}

/** It fills `strings`. */
export async function readWorkbook(archive: Archive, strings: SharedStrings): Promise<Workbook> {
  const main = (await readLinks(archive, '')).find(({ type }) => type === 'officeDocument')?.part;
  if (!main?.endsWith('.xml')) {
    throw new RowgateError(`${archive.name} is a zip file but no .xlsx workbook. Unpack it, or save it as .xlsx.`, {
      code: 'INPUT_INVALID',
      file: archive.name,
    });
  }
  const links = await readLinks(archive, main);
  const partOf = (wanted: string): string | undefined => links.find(({ type }) => type === wanted)?.part;
  const sheets: Sheet[] = [];
  let date1904 = false;
  await readXml(archive, main, {
    open(name, attributes) {
      if (name === 'workbookPr') date1904 ||= attributes.date1904 === '1' || attributes.date1904 === 'true';
      if (name !== 'sheet') return;
      const id = Object.entries(attributes).find(([key]) => key.endsWith(':id'))?.[1];
      const part = links.find((link) => link.id === id && link.type === 'worksheet')?.part;
      if (part) sheets.push({ name: attributes.name ?? '', part, hidden: /hidden/i.test(attributes.state ?? '') });
    },
  });
  await readStrings(archive, partOf('sharedStrings'), strings);
  return { sheets, date1904, strings, styles: await readStyles(archive, partOf('styles')) };
}

/** The named sheet, or else the first that a person would see. A returned workbook's sheet stands in for any. */
export function chooseSheet(sheets: readonly Sheet[], wanted: string | undefined, file: string): Sheet {
  const names = sheets.map(({ name }) => name);
  const sheet =
    wanted === undefined
      ? (sheets.find(({ hidden }) => !hidden) ?? sheets[0])
      : sheets[matchColumn(wanted, names)[0] ?? names.indexOf(RETURNED_SHEET)];
  if (sheet) return sheet;
  if (sheets.length === 0)
    throw new RowgateError(`${file} has no sheet of cells. Check that it is the right file.`, {
      code: 'INPUT_INVALID',
      file,
    });
  const known = names.map((name) => JSON.stringify(name)).join(', ');
  throw new RowgateError(`${file} has no sheet named ${JSON.stringify(wanted)}. Set --sheet to one of ${known}.`, {
    code: 'INPUT_INVALID',
    file,
  });
}

interface Link {
  readonly id: string | undefined;
  readonly type: string;
  readonly part: string;
}

async function readLinks(archive: Archive, from: string): Promise<Link[]> {
  const folder = posix.dirname(from);
  const list = posix.join(folder, '_rels', `${posix.basename(from)}.rels`);
  const links: Link[] = [];
  if (archive.sizeOf(list) === undefined) return links;
  await readXml(archive, list, {
    open(_, { Id: id, Type: type, Target: target }) {
      if (type && target)
        links.push({ id, type: posix.basename(type), part: posix.resolve('/', folder, target).slice(1) });
    },
  });
  return links;
}

async function readStrings(archive: Archive, part: string | undefined, strings: SharedStrings): Promise<void> {
  if (!part || archive.sizeOf(part) === undefined) return;
  let current = '';
  await readXml(archive, part, {
    text(text, within, parent) {
      if (isCellText(within, parent)) current += text;
    },
    close(name) {
      if (name !== 'si') return;
      strings.add(unescapeText(current));
      current = '';
    },
  });
}

async function readStyles(archive: Archive, part: string | undefined): Promise<NumberStyle[]> {
  const codes = new Map<number, string | undefined>();
  const ids: number[] = [];
  if (!part) return [];
  await readXml(archive, part, {
    open(name, { numFmtId = 0, formatCode }, parent) {
      if (parent === 'numFmts') codes.set(Number(numFmtId), formatCode);
      if (name === 'xf' && parent === 'cellXfs') ids.push(Number(numFmtId));
    },
  });
  return ids.map((id) => numberStyle(id, codes.get(id)));
}
