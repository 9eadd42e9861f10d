import { type Aliases, declaredName } from '../../data/aliases.js';
import { looseName } from '../../data/column-names.js';
import { RowgateError } from '../../data/errors.js';
import type { Head, HeadRow, Place } from './head.js';
import { joinHeader } from './join-header.js';
import type { CsvSyntax } from './syntax.js';

/** The header is looked for among this many rows that hold text. */
const MOST_ROWS = 20;
/** How many blank lines and comments to skip when looking for the record after a row. */
const MOST_GAP = 100;
const MOST_EMPTY_LINES = 100_000;
const NUMBER = /^[+-]?[\d.,]+$/;

/** A row that may be the header, in the syntax that suits it best. */
export interface Candidate {
  /** For a header of several rows, those rows joined. */
  readonly row: HeadRow;
  /** The rows as they stand. The input may end before there are enough. */
  readonly parts: readonly HeadRow[];
  /** The next row that holds text. */
  readonly next: HeadRow | undefined;
  /** How many declared columns it names. */
  readonly matches: number;
}

export interface HeaderSearch {
  readonly syntax: CsvSyntax;
  /** Undefined when it is to be detected. */
  readonly delimiter: string | undefined;
  readonly declaredColumns: readonly string[];
  readonly aliases: Aliases | undefined;
  readonly headerRows: number;
  /** Whether rows above the header may be passed over. */
  readonly skipsTitles: boolean;
}

/** Reads no further than the answer needs: for an ordinary file, the header and one record. */
export function findHeader(head: Head, start: Place, search: HeaderSearch): Candidate | undefined {
  const declared = new Set(search.declaredColumns.map(looseName));
  const seen: Candidate[] = [];
  for (let place = start; seen.length < MOST_ROWS; ) {
    const candidate = nextCandidate(head, place, search, declared);
    if (!candidate) break;
    if (!search.skipsTitles) return candidate;
    place = candidate.parts[0]!.end;
    if (namesDeclaredColumns(candidate, seen, declared.size)) {
      // A title that is joined to the header's first row may still name some of the columns.
      const lower = search.headerRows > 1 ? nextCandidate(head, place, search, declared) : undefined;
      if (!lower || lower.matches <= candidate.matches) return candidate;
    }
    seen.push(candidate);
    const byShape = declared.size === 0 ? headerByShape(seen) : undefined;
    if (byShape) return byShape;
  }
  return (seen[0]?.matches ? undefined : headerByShape(seen)) ?? seen[0];
}

function namesDeclaredColumns({ row, next, matches }: Candidate, above: Candidate[], declared: number): boolean {
  if (matches !== 1) return matches > 1;
  // A single matching name could be a value in a record, if a row above it is as wide.
  const isInTable = above.some((earlier) => filled(earlier.row) >= row.fieldCount && !isRemark(earlier.row));
  return !isInTable && (declared === 1 || next === undefined || next.fieldCount === row.fieldCount);
}

/** With no names to go by, a title is a lone cell or a `#` remark, above a row of names as wide as the row below it. */
function headerByShape(rows: readonly Candidate[]): Candidate | undefined {
  const [first] = rows;
  const header = rows.find(({ row, next }) => !isTitle(row, next));
  if (header) {
    const { row, next } = header;
    const looksLikeNames = !row.fields.some((field) => NUMBER.test(field));
    return looksLikeNames && (next === undefined || next.fieldCount === row.fieldCount) ? header : first;
  }
  const isOneColumn = first?.next?.fieldCount === 1 && first.next.start.line === first.row.end.line;
  return isOneColumn && !/\s/.test(first.row.fields[0]!) && !isRemark(first.row) ? first : undefined;
}

function isTitle(row: HeadRow, next: HeadRow | undefined): boolean {
  if (isRemark(row) && (next?.fieldCount !== row.fieldCount || isRemark(next))) return true;
  return filled(row) === 1 && row.fields[0] !== '';
}

function isRemark(row: HeadRow): boolean {
  return row.fields[0]!.startsWith('#');
}

function filled(row: HeadRow): number {
  return row.fields.filter((field) => field !== '').length;
}

function nextCandidate(head: Head, from: Place, search: HeaderSearch, declared: Set<string>): Candidate | undefined {
  for (let place = from; !head.isOver(place); ) {
    if (place.line - from.line > MOST_EMPTY_LINES) {
      throw new RowgateError(
        `${head.name}, line ${from.line}: over ${MOST_EMPTY_LINES} lines hold no header. Remove them.`,
        { code: 'INPUT_INVALID', file: head.name, line: from.line },
      );
    }
    const line = head.line(place);
    const { comment, quote } = search.syntax;
    if (line.text.trim() === '' || (comment !== '' && line.text.startsWith(comment))) {
      place = line.end;
      continue;
    }
    const found = search.delimiter === undefined ? head.delimitersAt(place, quote) : [];
    const usual = search.delimiter ?? search.syntax.delimiter;
    // In a file that is named TSV, one tab is enough to settle the delimiter.
    const isSettled = found.length === 0 || (usual === '\t' && found.includes(usual));
    const candidates = (isSettled ? [usual] : found).map((delimiter) => {
      const parts = rowsFrom(head, readRow(head, place, { ...search.syntax, delimiter }), search);
      const row = joined(parts);
      const names = row.fields.map((name) => looseName(declaredName(name, search.aliases)));
      const matches = new Set(names.filter((name) => declared.has(name))).size;
      return { row, parts, next: nextRecord(head, row), matches };
    });
    const best = candidates.reduce((a, b) => (isBetter(b, a) ? b : a));
    const top = best.parts[0]!;
    if (filled(top) > 0 || top.fields.length < top.fieldCount || !(search.skipsTitles || best.parts.length === 1))
      return best;
    place = top.end;
  }
  return undefined;
}

function readRow(head: Head, place: Place, syntax: CsvSyntax): HeadRow {
  if (/\s/.test(syntax.delimiter)) return head.row(place, syntax);
  const padded = head.row(place, { ...syntax, padded: true });
  if (!padded.hasPadding) return { ...padded, syntax };
  return padded.isSpaced && padded.fields.slice(1).some(Boolean) ? padded : head.row(place, syntax);
}

function rowsFrom(head: Head, top: HeadRow, { headerRows, skipsTitles }: HeaderSearch): HeadRow[] {
  const rows = [top];
  for (let place = top.end; rows.length < headerRows && !head.isOver(place); ) {
    const row = head.row(place, top.syntax);
    if (!row.isComment) rows.push(row);
    place = row.end;
  }
  const isTitle = skipsTitles && top.fieldCount === 1 && rows.some(({ fieldCount }) => fieldCount > 1);
  return isTitle ? [top] : rows;
}

function joined(rows: readonly HeadRow[]): HeadRow {
  if (rows.length === 1) return rows[0]!;
  return {
    ...rows[0]!,
    end: rows.at(-1)!.end,
    fields: joinHeader(rows.map(({ fields }) => fields)),
    fieldCount: rows.reduce((most, { fieldCount }) => Math.max(most, fieldCount), 0),
    fault: rows.find(({ fault }) => fault)?.fault,
  };
}

export function nextRecord(head: Head, above: Pick<HeadRow, 'end' | 'syntax'>): HeadRow | undefined {
  for (let place = above.end, gap = 0; !head.isOver(place) && gap < MOST_GAP; gap++) {
    const row = head.row(place, above.syntax);
    const isBlank = row.fieldCount === 1 && row.fields[0] === '';
    if (!row.isComment && !isBlank) return row;
    place = row.end;
  }
  return undefined;
}

/** Whether the row under the header seems to go on with it: it holds no number, and a name where the header has a gap. */
export function continuesHeader({ fields: top }: HeadRow, below: HeadRow): boolean {
  const { fields } = below;
  const fillsGap = top.some((name, at) => name === '' && fields[at] && top[at - 1] && fields[at - 1]);
  const leavesGap = top.some((name, at) => name !== '' && fields[at] === '');
  return fillsGap && leavesGap && !fields.some((field) => NUMBER.test(field));
}

function isBetter(a: Candidate, b: Candidate): boolean {
  const merits = ({ row, next, matches }: Candidate): number[] => [
    matches,
    Number(row.fault === undefined),
    Number(next?.fieldCount === row.fieldCount),
    row.fieldCount,
  ];
  const rival = merits(b);
  const lead = merits(a).map((merit, index) => merit - rival[index]!);
  return (lead.find((difference) => difference !== 0) ?? 0) > 0;
}
