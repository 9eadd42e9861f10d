import { hasJinja } from '../../jinja/scan.js';
import type { ColumnStats } from './column-stats.js';
import { isNamedAsCode, wordsOf } from './column-type.js';
import { type Categorical, type Dependency, findDependencies } from './dependencies.js';
import { type ClosedList, type ColumnDraft, LEAST_VALUES } from './draft.js';
import type { TypedTable } from './typed-table.js';

const LONGEST_LIST = 64;
const SHORT_LIST = 12;
const LEAST_RUNS_EACH = 3;
/** The share of values that were met only once estimates the chance that the next one is new (Good–Turing). */
const MOST_NEW_SHARE = 0.02;
/** A set with a value rarer than this, like a long one, may well have values that were not met. */
const RARE_SHARE = 0.02;
const MOST_MISSPELT_SHARE = 0.2;
const LEAST_THINGS = 5;
const MOST_COLUMNS_COMPARED = 100;
/** Columns that identify a person, a place or a thing. The next file has others, however often these repeat. */
const IDENTITY = /(?:^|_)(?:id|uuid|guid|sku|mobile|email|url|address|addr|street|city|surname)_?\d*$/;
/** A name may also be the label of a code, so it says nothing about the columns that depend on it. */
const NAME = /(?:^|_)(?:first|last|full|user)?name$/;
const ANSWERS = ['no yes', 'n y', 'f t', 'false true', 'off on'];
/**
 * Values that can't go into `accepted_values`: dbt would run them as Jinja calls, or a database might read them
 * differently.
 */
const UNLISTABLE = /^\s*(?:env_var|ref|var|source|doc)\s*\(|[\p{Cc}\\]/u;

interface Candidate extends Categorical {
  readonly draft: ColumnDraft;
  /** The estimated share of the next file's records that have a new value. */
  readonly newShare: number;
  /** Undefined if the column, taken alone, shows that its values are an open set. */
  readonly list: ClosedList | undefined;
}

/** The text columns whose values are evidently all that there are. */
export async function findClosedLists(
  table: TypedTable,
  allStats: readonly ColumnStats[],
): Promise<Map<ColumnDraft, ClosedList>> {
  const candidates = table.columns
    .map((draft, place) => candidateOf(draft, allStats[place]!))
    .filter(({ values }) => values.length > 1);
  const listed = candidates.filter(({ draft, list }) => draft.sql === 'text' && list);
  const repeating = candidates.filter(({ stats, values }) => stats.values >= 2 * values.length);
  const dependencies = await findDependencies(
    table,
    listed.filter(({ values }) => !isYesOrNo(values)),
    repeating.slice(0, MOST_COLUMNS_COMPARED),
  );
  const things = new Set<Categorical>(listed.filter((each) => describesThings(each, dependencies)));
  const newShares = new Map<Categorical, number>(
    candidates.map((each) => [each, things.has(each) ? 1 : each.newShare]),
  );
  // Twenty records of one hospital are a single sighting of its city, and each new hospital may bring a new one.
  const unproven = new Set(
    dependencies
      .filter(({ on, counts }) => newShares.get(on)! * singletonShare(counts) > MOST_NEW_SHARE)
      .map(({ column }) => column),
  );
  const closed = listed.filter((each) => !things.has(each) && !unproven.has(each) && isListable(each));
  return new Map(closed.map(({ draft, list }) => [draft, list!]));
}

function candidateOf(draft: ColumnDraft, stats: ColumnStats): Candidate {
  const misspelt = new Set(draft.nearMisses.map(({ value }) => value));
  const values = [...(stats.categories?.keys() ?? [])].filter((value) => !misspelt.has(value)).sort();
  const column = { draft, stats, values };
  const categories = values.map((value) => stats.categories!.get(value)!);
  const counts = categories.map(({ count }) => count);
  const records = sum(counts);
  const isEnough = stats.values >= LEAST_VALUES && records >= stats.values * (1 - MOST_MISSPELT_SHARE);
  if (isEnough && isYesOrNo(values)) return { ...column, newShare: 0, list: { values, rare: 0 } };
  if (!isEnough || IDENTITY.test(wordsOf(draft.name)) || isNamedAsCode(draft.name))
    return { ...column, newShare: 1, list: undefined };
  // A value that one half of the input lacks, or that came in a single run, would have been new to somebody.
  const middle = stats.values / 2;
  const fleeting = categories.filter(({ runs, first, last }) => runs === 1 || last < middle || first >= middle);
  const fleetingRecords = sum(fleeting.map(({ count }) => count));
  const newShare = fleetingRecords / records;
  const isClosed =
    records >= values.length * (values.length <= SHORT_LIST ? 4 : 10) &&
    sum(categories.map(({ runs }) => runs)) >= values.length * LEAST_RUNS_EACH &&
    values.length - fleeting.length > 1 &&
    fleeting.length <= Math.max(1, values.length / 4) &&
    newShare <= MOST_NEW_SHARE;
  const fewest = Math.min(...counts);
  const rare = Math.max(
    fleetingRecords,
    fewest < records * RARE_SHARE || values.length > SHORT_LIST ? Math.min(fewest, records * RARE_SHARE) : 0,
  );
  return { ...column, newShare, list: isClosed ? { values, rare } : undefined };
}

/** Two columns that match one to one may be a code and its label. Three are a thing's details, unless they are copies. */
function describesThings(candidate: Candidate, dependencies: readonly Dependency[]): boolean {
  const { values } = candidate;
  const twins = dependencies.filter(({ column, on }) => column === candidate && on.values.length === values.length);
  const unlike = twins.filter(({ on }) => on.values.some((value, place) => value !== values[place]));
  return values.length >= LEAST_THINGS && unlike.length > 1;
}

/** The share of sightings that were a value's only one. Too few sightings prove nothing, and count as all new. */
function singletonShare(counts: readonly number[]): number {
  const total = sum(counts);
  return total < LEAST_VALUES ? 1 : counts.filter((count) => count === 1).length / total;
}

function isYesOrNo(values: readonly string[]): boolean {
  const lowered = values.map((value) => value.toLowerCase());
  return values.length === 2 && ANSWERS.includes(lowered.sort().join(' '));
}

function isListable({ draft, values }: Candidate): boolean {
  if (values.length > LONGEST_LIST || NAME.test(wordsOf(draft.name))) return false;
  return !values.some((value) => hasJinja(value) || UNLISTABLE.test(value));
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}
