import type { ReadingOptions } from '../../data/reading-options.js';
import { hasJinja } from '../../jinja/scan.js';
import type { ColumnStats } from './column-stats.js';
import { type ChosenType, chooseType, wordsOf } from './column-type.js';
import type { TableStats } from './table-stats.js';

/** With fewer values than this, no list of values and no range is proposed. */
const LEAST_VALUES = 20;
const FEW_CATEGORIES = 12;
/** The share of values seen only once estimates the chance that the next one is new (Good–Turing). */
const MOST_SINGLETON_SHARE = 0.02;
/**
 * Values that can't go into `accepted_values`: dbt would run them as Jinja calls, or a database might read them
 * differently.
 */
const UNLISTABLE = /^\s*(?:env_var|ref|var|source|doc)\s*\(|[\p{Cc}\\]/u;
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
  readonly nulls: number;
  /** Some of the table's files lack the column. */
  readonly optional: boolean;
  readonly accepted: readonly string[] | undefined;
  readonly range: Range | undefined;
}

export function draftColumn(stats: ColumnStats, table: TableStats): ColumnDraft {
  const type = chooseType(stats);
  const isEnough = stats.values >= LEAST_VALUES;
  return {
    ...type,
    name: stats.name,
    nulls: table.wellFormed - stats.values,
    optional: stats.parts < table.parts,
    accepted: isEnough && type.sql === 'text' ? acceptedValues(stats) : undefined,
    range: isEnough && /int|numeric|double/.test(type.sql ?? '') ? rangeOf(stats) : undefined,
  };
}

function acceptedValues({ categories, values }: ColumnStats): string[] | undefined {
  if (categories === undefined) return undefined;
  const singletons = [...categories.values()].filter(({ count }) => count === 1).length;
  const repeats = values / categories.size;
  if (repeats < (categories.size <= FEW_CATEGORIES ? 4 : 10) || singletons > values * MOST_SINGLETON_SHARE)
    return undefined;
  const listed = [...categories.keys()].sort();
  return listed.some((value) => hasJinja(value) || UNLISTABLE.test(value)) ? undefined : listed;
}

/**
 * Proposes only natural bounds, such as zero or ±90 for a latitude. The observed minimum and maximum would fail on the
 * next file.
 */
function rangeOf({ name, least, most }: ColumnStats): Range | undefined {
  const limit = COORDINATES.find((coordinate) => coordinate.name.test(wordsOf(name)))?.limit;
  if (limit !== undefined) return -limit < least && most < limit ? { min: -limit, max: limit } : undefined;
  return least >= 0 && Number.isFinite(most) ? { min: 0 } : undefined;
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
  readonly copies: number | undefined;
}
