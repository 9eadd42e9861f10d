// A returned file is one that `--invalid` wrote. Its sender corrects it and sends it in again.
import { looseName } from '../../data/column-names.js';
import type { Input } from '../input.js';

/** The columns that are added after the record's own. */
export const REASON_COLUMNS = ['TABLE_PATH', 'LINE_NUMBER', 'RULE_NAMES', 'EXPLANATIONS', 'RAW_RECORD'] as const;

/** A workbook is for a person, so it has these instead. Only the first two are always there. */
export const SHEET_COLUMNS = {
  problems: 'What to correct',
  row: 'Original row',
  file: 'Original file',
  raw: 'Unreadable record',
} as const;

export const RETURNED_SHEET = 'Rows to correct';

/** The columns that hold the rest of a text which is too long for one cell. They count from 1. */
export const continuedColumn = (number: number): string => `Continued text ${number}`;
export const continuedMark = (number: number): string => ` [see ${continuedColumn(number)}]`;
export const CONTINUED_MARK = / \[see (Continued text \d+)\]$/;

export interface AddedColumns {
  readonly places: readonly number[];
  /** The place of a malformed record's text. */
  readonly raw: number | undefined;
  readonly isSheet: boolean;
}

/** Finds them in a header. Rules that declare one of them are about the returned file itself, so it then has none. */
export function findAddedColumns(header: readonly string[], declared: readonly string[]): AddedColumns | undefined {
  // A name that the input already had was given a suffix.
  const names = header.map((name) => name.replace(/_\d+$/, ''));
  const startOf = (wanted: readonly string[]): number =>
    names.findLastIndex((_, start) => wanted.every((name, step) => names[start + step] === name));
  const [inTable, inSheet] = [startOf(REASON_COLUMNS), startOf([SHEET_COLUMNS.problems, SHEET_COLUMNS.row])];
  if (inTable < 0 && inSheet < 0) return undefined;
  const isSheet = inSheet > inTable;
  const isInSheet = (name: string, place: number): boolean =>
    place >= inSheet && (Object.values<string>(SHEET_COLUMNS).includes(name) || /^Continued text \d+$/.test(name));
  const places = isSheet
    ? names.flatMap((name, place) => (isInSheet(name, place) ? place : []))
    : REASON_COLUMNS.map((_, step) => inTable + step);
  const own = new Set(header.filter((_, place) => !places.includes(place)).map(looseName));
  const added = new Set(places.map((place) => looseName(header[place]!)));
  if (own.size === 0 || declared.map(looseName).some((name) => added.has(name) && !own.has(name))) return undefined;
  const raw = isSheet ? places.find((place) => names[place] === SHEET_COLUMNS.raw) : places.at(-1);
  return { places, raw, isSheet };
}

export function asReturned(returned: Input, more: readonly string[] = []): Input {
  const notice = `${returned.name} holds records that were sent back, so the columns that rowgate added were dropped.`;
  return {
    ...returned,
    isReturned: true,
    get notices() {
      return [notice, ...more, ...returned.notices];
    },
  };
}

/** Why a record is malformed still, if it has only the text that could not be read. */
export const STILL_MALFORMED = 'The record could not be read when it was first sent, and its cells are still empty.';
