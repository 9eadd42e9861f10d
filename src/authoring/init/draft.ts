import type { ReadingOptions } from '../../data/reading-options.js';
import type { ColumnStats } from './column-stats.js';
import { type ChosenType, chooseType, isNamedAsKey, wordsOf } from './column-type.js';
import { findNearMisses, type NearMiss } from './near-misses.js';
import { roundedUp } from './slack.js';
import type { TableStats } from './table-stats.js';

/** With fewer values than this, no list, pattern, length or range is proposed. */
export const LEAST_VALUES = 20;
/** It takes this many values to say how large they get, or that no other shape will come. */
export const MANY_VALUES = 100;
/** If the largest number is this many times the tenth largest, a far larger one would be no surprise. */
const LONG_TAIL = 4;
const SIZE_SLACK = 10;
const LARGEST_BOUND = 1e15;
/** Quantities that can fall below zero, even if they have not yet. */
const SIGNED_NAME =
  /(?:^|_)(?:temp|temperature|delta|change|diff|difference|balance|profit|margin|net|growth|delay|offset|elevation|altitude)(?:_|$)/;
const COORDINATES = [
  { name: /(?:^|_)lat(?:itude)?$/, limit: 90 },
  { name: /(?:^|_)(?:lon|lng|long|longitude)$/, limit: 180 },
];

interface Range {
  readonly min: number;
  readonly max?: number;
}

/** What `init` will write about one column. */
export interface ColumnDraft extends ChosenType {
  readonly name: string;
  /** How many records have a value, and how many have none. */
  readonly values: number;
  readonly nulls: number;
  /** Some of the table's files lack the column. */
  readonly optional: boolean;
  readonly nearMisses: readonly NearMiss[];
  readonly range: Range | undefined;
}

export function draftColumn(stats: ColumnStats, table: TableStats): ColumnDraft {
  const type = chooseType(stats);
  const isEnough = stats.values >= LEAST_VALUES;
  return {
    ...type,
    name: stats.name,
    values: stats.values,
    nulls: table.wellFormed - stats.values,
    optional: stats.parts < table.parts,
    nearMisses: type.sql === 'text' ? findNearMisses(stats) : [],
    range: isEnough && /int|numeric|double/.test(type.sql ?? '') ? rangeOf(stats) : undefined,
  };
}

/**
 * Proposes natural bounds, such as zero or ±90 for a latitude, and otherwise ones that only something like a change
 * of unit would break. The observed minimum and maximum would fail on the next file.
 */
function rangeOf(stats: ColumnStats): Range | undefined {
  const { name, least, most } = stats;
  const words = wordsOf(name);
  const limit = COORDINATES.find((coordinate) => coordinate.name.test(words))?.limit;
  if (limit !== undefined) return -limit < least && most < limit ? { min: -limit, max: limit } : undefined;
  const size = Math.max(-least, most) * SIZE_SLACK;
  if (!Number.isFinite(size)) return undefined;
  const isSigned = least < 0 || SIGNED_NAME.test(words);
  if (size >= LARGEST_BOUND || !showsSize(stats)) return isSigned ? undefined : { min: 0 };
  const max = roundedUp(Math.max(size, SIZE_SLACK));
  return { min: isSigned ? -max : 0, max };
}

/** Ids and rising numbers grow without limit. A constant, or a column that is mostly zero, has shown little. */
function showsSize({ name, least, most, values, zeros, largest, peaks }: ColumnStats): boolean {
  if (values - zeros < MANY_VALUES || least === most || isNamedAsKey(name)) return false;
  // In random order, n numbers have about ln n peaks.
  const isRising = peaks > 4 * Math.log(values);
  return !isRising && largest[0]! <= largest.at(-1)! * LONG_TAIL;
}

export interface ClosedList {
  readonly values: readonly string[];
  /** About how many records of a file like this one may hold a new value. */
  readonly rare: number;
}

/** What the values of a text column with no list have in common. */
export type TextForm =
  | { readonly kind: 'pattern'; readonly regex: string; readonly strays: number; readonly stray: string | undefined }
  | { readonly kind: 'length' | 'longest'; readonly length: number };

export interface Relationship {
  readonly table: string;
  readonly key: ColumnDraft;
  /** The records whose value the parent lacks. */
  readonly orphans: number;
}

/** The keys that are on more than one record, and those records. */
export interface Repeats {
  readonly keys: number;
  readonly records: number;
}

/** All that a table's rules are written from. */
export interface TableDraft {
  readonly name: string;
  readonly paths: readonly string[];
  readonly reading: ReadingOptions;
  readonly records: number;
  readonly malformed: number;
  readonly notes: ReadonlySet<string>;
  readonly columns: readonly ColumnDraft[];
  /** Empty when none was found. */
  readonly key: readonly ColumnDraft[];
  /** Without a key: how many whole records are repeated, if that should be tested. */
  readonly copies: Repeats | undefined;
  readonly lists: ReadonlyMap<ColumnDraft, ClosedList>;
  readonly forms: ReadonlyMap<ColumnDraft, TextForm | undefined>;
  readonly parents: ReadonlyMap<ColumnDraft, Relationship>;
}
