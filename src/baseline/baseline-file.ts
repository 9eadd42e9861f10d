import { readFileSync } from 'node:fs';
import { messageOf, RowgateError } from '../data/errors.js';
import { type FailureId, failureIdIn } from './failure-id.js';

const VERSION = 1;
const LINES_PER_CHUNK = 4096;
const LINE_FEED = 10;

/** How many times each failure of one test occurs. */
export type Failures = Map<FailureId, number>;

/** The failures that are already known, so that a run fails only on new ones. */
export interface Baseline {
  /** Each test's failures, keyed by `labelOf`. */
  readonly tests: ReadonlyMap<string, Failures>;
  /** A hash of the mask key that the baseline was recorded with. Absent when no entry needs a key. */
  readonly maskCheck?: string | undefined;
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
 * Yields the baseline file's text in chunks. Lines are sorted and hold nothing about the run, so a diff shows only real
 * changes.
 */
export function* baselineText({ tests, maskCheck }: Baseline): Generator<string> {
  yield `${JSON.stringify({ rowgate_baseline: VERSION, mask_check: maskCheck })}\n`;
  for (const label of [...tests.keys()].sort()) {
    const failures = tests.get(label)!;
    const identities = [...failures.keys()].sort();
    const lineOf = (identity: FailureId): string => {
      const count = failures.get(identity)!;
      return `{${label},${identity}${count > 1 ? `,"count":${count}` : ''}}\n`;
    };
    for (let start = 0; start < identities.length; start += LINES_PER_CHUNK) {
      yield inert(
        identities
          .slice(start, start + LINES_PER_CHUNK)
          .map(lineOf)
          .join(''),
      );
    }
  }
}

/** Escapes the control characters that JSON allows but that a terminal showing a diff may act on. */
function inert(json: string): string {
  return json.replaceAll(
    /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Reads a baseline file. It tolerates CRLF, a byte order mark, blank lines and reordered lines. */
export function readBaseline(path: string): Baseline {
  const lines = linesOf(path);
  const maskCheck = readHeader(path, lines.next().value?.text);
  const tests = new Map<string, Failures>();
  for (const { text, number } of lines) {
    const damaged = (problem: string): RowgateError =>
      new RowgateError(`${path}:${number}: ${problem}, or record the baseline anew with rowgate baseline.`);
    if (/^([<=>|])\1{6}/.test(text)) throw damaged('this is the mark of a merge conflict. Resolve it');
    const entry = entryOf(text);
    if (entry === undefined) throw damaged('this line is damaged. Restore the file');
    const failures = tests.get(entry.label) ?? new Map();
    if (failures.has(entry.identity)) throw damaged('this failure is listed twice. Remove one of its lines');
    tests.set(entry.label, failures.set(entry.identity, entry.count));
  }
  return { tests, maskCheck };
}

function readHeader(path: string, text = ''): string | undefined {
  const { rowgate_baseline: version, mask_check: maskCheck } = objectOf(text);
  if (isCount(version) && version > VERSION) {
    throw new RowgateError(
      `${path} is a baseline of version ${version}, and this rowgate reads version ${VERSION}. Upgrade rowgate.`,
    );
  }
  if (version === VERSION && (maskCheck === undefined || typeof maskCheck === 'string')) return maskCheck;
  throw new RowgateError(
    `${path} is no baseline: it does not start with {"rowgate_baseline":${VERSION}}. Restore the file, or record one with rowgate baseline.`,
  );
}

function entryOf(text: string): { label: string; identity: FailureId; count: number } | undefined {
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

/** Line by line, since the whole may be longer than a string can be. */
function* linesOf(path: string): Generator<{ text: string; number: number }, undefined> {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    const isAbsent = (error as NodeJS.ErrnoException).code === 'ENOENT';
    const cause = isAbsent ? 'there is no such file. Record one with rowgate baseline' : messageOf(error);
    throw new RowgateError(`Can't read the baseline ${path}: ${cause}.`);
  }
  for (let start = 0, number = 1; start < bytes.length; number++) {
    const end = bytes.indexOf(LINE_FEED, start) + 1 || bytes.length;
    const text = bytes.toString('utf8', start, end).trim();
    if (text !== '') yield { text, number };
    start = end;
  }
}
