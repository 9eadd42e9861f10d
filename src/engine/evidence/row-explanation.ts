import { nearMiss } from '../../data/near-miss.js';
import type { RowShape } from '../../rules/shape.js';
import type { Records } from '../records/records.js';
import { quoted } from './evidence-template.js';
import type { Subject } from './subject.js';

const REMEMBERED = 1024;

/** Joining makes one flat string, which is cheaper to export than one that was added up from pieces. */
const flat = (...pieces: string[]): string => pieces.join('');

/** Gives a failing record's explanation, with a note before its full stop. */
export function explainer(
  { complaint }: RowShape,
  subject?: Subject,
): (records: Records, row: number, note: string) => string {
  const opening = flat(subject?.label ?? '', ' ');
  const ending = flat(' ', complaint, '.');
  // Failures often repeat one value.
  let last: { text: string | null | undefined; note: string; sentence: string } | undefined;
  return (records, row, note) => {
    const text = subject?.shown(records, row);
    if (last && last.text === text && last.note === note) return last.sentence;
    const rest = note === '' ? ending : flat(' ', complaint, note, '.');
    const sentence =
      text === undefined ? flat('The record', rest) : flat(opening, text === null ? '(NULL)' : quoted(text), rest);
    last = { text, note, sentence };
    return sentence;
  };
}

export interface NearMiss {
  /** For the explanation. */
  readonly note: string;
  /** For the summary, where it stands for many values. */
  readonly cause: string;
}

export function nearMissFinder(
  { accepted }: RowShape,
  subject?: Subject,
): (records: Records, row: number) => NearMiss | undefined {
  // Naming the value that was nearly met would give a masked one away.
  if (accepted === undefined || subject === undefined || subject.masked) return () => undefined;
  const misses = new Map<string, NearMiss | undefined>();
  return (records, row) => {
    const text = subject.shown(records, row);
    if (text === null) return undefined;
    if (!misses.has(text)) {
      if (misses.size >= REMEMBERED) misses.clear();
      const miss = nearMiss(text, accepted);
      const cause = `the value differs from an accepted one ${miss?.slice(miss.lastIndexOf('only in'))}`;
      misses.set(text, miss === undefined ? undefined : { note: `; it ${miss}`, cause });
    }
    return misses.get(text);
  };
}
