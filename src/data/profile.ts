import type { DataType } from './data-type.js';

/** A column with at most this many different values has each of them counted. */
export const MOST_LISTED = 250;
/** In any other column, a value is listed from this share of the values on. */
export const FREQUENT_SHARE = 0.02;
const LONGEST_VALUE = 100;

/** What a table looked like in one run. It is a part of the history's format. */
export interface TableProfile {
  readonly name: string;
  /** The first few. */
  readonly inputs: readonly string[];
  readonly input_count: number;
  readonly records: number;
  /** A window of so many records, or one that was cut short. Its `records` say nothing of the volume. */
  readonly is_cut?: true;
  readonly columns: readonly ColumnProfile[];
}

/** `number` and `mixed` are for undeclared values that lie between two types. */
export type ProfileType = Exclude<DataType['kind'], 'untyped'> | 'number' | 'mixed';

/** A masked column has only the first four. */
export interface ColumnProfile {
  readonly name: string;
  /** Null for an undeclared column that has too few values to tell. */
  readonly type: ProfileType | null;
  readonly nulls: number;
  /** An estimate, above `MOST_LISTED`. */
  readonly distinct: number;
  readonly frequent?: readonly FrequentValue[];
  readonly numbers?: NumberProfile;
  readonly earliest?: string;
  readonly latest?: string;
}

export interface FrequentValue {
  readonly value: string;
  readonly count: number;
}

export interface NumberProfile {
  readonly count: number;
  readonly zeros: number;
  readonly negatives: number;
  readonly quantiles: Readonly<Record<'min' | 'p5' | 'p25' | 'p50' | 'p75' | 'p95' | 'max', number>>;
  /** Of the sizes of the numbers that are not zero. Null if there is none. */
  readonly geometric_mean: number | null;
  readonly geometric_deviation: number | null;
}

/**
 * What a profile keeps of some counted values, most frequent first. All are kept only where they are categories, so that
 * the history is no copy of a small table's keys.
 * @param counted Every value, if there are at most `MOST_LISTED`. Otherwise at least the frequent ones.
 * @param values How many cells are not NULL.
 */
export function frequentValues(counted: readonly FrequentValue[], distinct: number, values: number): FrequentValue[] {
  const areCategories = distinct <= MOST_LISTED && distinct * 2 <= values;
  const least = areCategories ? 1 : Math.max(2, values * FREQUENT_SHARE);
  const counts = new Map<string, number>();
  for (const { value, count } of counted.filter((each) => each.count >= least)) {
    const shown = value.length > LONGEST_VALUE ? `${value.slice(0, LONGEST_VALUE).replace(/\p{Cs}$/u, '')}…` : value;
    counts.set(shown, (counts.get(shown) ?? 0) + count);
  }
  return [...counts]
    .map(([value, count]) => ({ value, count }))
    .sort((a, b) => b.count - a.count || (a.value < b.value ? -1 : 1));
}

const MOST_INPUTS = 20;

export function inputsOf(paths: readonly string[]): Pick<TableProfile, 'inputs' | 'input_count'> {
  return { inputs: paths.slice(0, MOST_INPUTS), input_count: paths.length };
}
