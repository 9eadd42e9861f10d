import { closeSync, openSync, readSync } from 'node:fs';
import { messageOf, RowgateError } from '../data/errors.js';
import { type FailureId, failureIdIn } from '../engine/evidence/failure-id.js';
import { readLines } from '../engine/spill/sorted-lines.js';

const VERSION = 1;
const LINES_PER_CHUNK = 4096;
const READ_BYTES = 2 ** 16;

/** One line of a baseline: how many times a failure of a test occurs. */
export interface Entry {
  /** From `labelOf`. */
  readonly label: string;
  readonly identity: FailureId;
  readonly count: number;
}

/**
 * Names a test, as the JSON members that start each of its lines.
 * @param nth From 1, among the table's tests of that name.
 */
export function labelOf(table: string | null, test: string, nth: number): string {
  return JSON.stringify({ table, test, nth: nth === 1 ? undefined : nth }).slice(1, -1);
}

export function parseLabel(label: string): { table: string | null; test: string } {
  return JSON.parse(`{${label}}`);
}

/**
 * Yields the baseline file's text in chunks. Lines hold nothing about the run, so a diff shows only real changes.
 * @param entries Sorted by label, and then by identity.
 * @param maskCheck A hash of the mask key that the entries were made with. Undefined when none needs a key.
 */
export function* baselineText(entries: Iterable<Entry>, maskCheck?: string): Generator<string> {
  yield `${JSON.stringify({ rowgate_baseline: VERSION, mask_check: maskCheck })}\n`;
  const lines: string[] = [];
  for (const { label, identity, count } of entries) {
    lines.push(`{${label},${identity}${count > 1 ? `,"count":${count}` : ''}}\n`);
    if (lines.length === LINES_PER_CHUNK) yield inert(lines.splice(0).join(''));
  }
  yield inert(lines.join(''));
}

/** Escapes the control characters that JSON allows but that a terminal showing a diff may act on. */
function inert(json: string): string {
  return json.replaceAll(
    /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/**
 * Reads a baseline file, and returns its mask check. It tolerates CRLF, a byte order mark, blank lines and reordered
 * lines.
 * @param add Takes each entry, and returns false if it has that failure already.
 */
export function readBaseline(path: string, add: (entry: Entry) => boolean): string | undefined {
  const descriptor = reading(path, () => openSync(path, 'r'));
  let header: { readonly maskCheck: string | undefined } | undefined;
  let number = 0;
  let entry: Entry | undefined;
  const damaged = (problem: string): RowgateError =>
    new RowgateError(`${path}:${number}: ${problem}, or record the baseline anew with rowgate baseline.`, {
      code: 'RULES_INVALID',
      file: path,
      line: number,
    });
  try {
    for (const line of readLines(READ_BYTES, (into) => reading(path, () => readSync(descriptor, into)))) {
      number++;
      const text = line.trim();
      if (text === '') continue;
      if (header === undefined) {
        header = { maskCheck: readHeader(path, text) };
        continue;
      }
      if (/^([<=>|])\1{6}/.test(text)) throw damaged('this is the mark of a merge conflict. Resolve it');
      entry = (entry && plainEntryOf(text, entry.label)) ?? entryOf(text);
      if (entry === undefined) throw damaged('this line is damaged. Restore the file');
      if (!add(entry)) throw damaged('this failure is listed twice. Remove one of its lines');
    }
  } finally {
    closeSync(descriptor);
  }
  return header ? header.maskCheck : readHeader(path, '');
}

function readHeader(path: string, text: string): string | undefined {
  const { rowgate_baseline: version, mask_check: maskCheck } = objectOf(text);
  if (isCount(version) && version > VERSION) {
    throw new RowgateError(
      `${path} is a baseline of version ${version}, and this rowgate reads version ${VERSION}. Upgrade rowgate.`,
      { code: 'RULES_INVALID', file: path },
    );
  }
  if (version === VERSION && (maskCheck === undefined || typeof maskCheck === 'string')) return maskCheck;
  throw new RowgateError(
    `${path} is no baseline: it does not start with {"rowgate_baseline":${VERSION}}. Restore the file, or record one with rowgate baseline.`,
    { code: 'RULES_INVALID', file: path },
  );
}

/** The rest of a line after its label, where the identity is a hash or a one-column key in ASCII without escapes. */
const PLAIN_REST = /,("(?:hash|hmac)":"[0-9a-f]{32}"|"key":\{"[ !#-[\]-~]*":"[ !#-[\]-~]*"\})\}$/y;

/** A shortcut past `entryOf`, for a line as rowgate writes it that has the same test as the line before. */
function plainEntryOf(text: string, label: string): Entry | undefined {
  if (text[0] !== '{' || !text.startsWith(label, 1)) return undefined;
  PLAIN_REST.lastIndex = 1 + label.length;
  const identity = PLAIN_REST.exec(text)?.[1];
  return identity === undefined ? undefined : { label, identity, count: 1 };
}

function entryOf(text: string): Entry | undefined {
  const { table, test, nth = 1, count = 1, ...members } = objectOf(text);
  const identity = failureIdIn(members);
  const isNamed = (table === null || typeof table === 'string') && typeof test === 'string' && isCount(nth);
  return isNamed && identity && isCount(count) ? { label: labelOf(table, test, nth), identity, count } : undefined;
}

function objectOf(text: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return {};
  }
}

function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 1;
}

function reading<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    const isAbsent = (error as NodeJS.ErrnoException).code === 'ENOENT';
    const cause = isAbsent ? 'there is no such file. Record one with rowgate baseline' : messageOf(error);
    throw new RowgateError(`Can't read the baseline ${path}: ${cause}.`, { code: 'RULES_INVALID', file: path });
  }
}
