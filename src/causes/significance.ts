/** The chance, for one test whose failures fall at random, that anything is reported: values, files and runs each get a third. */
const FALSE_ALARM_RATE = 0.03;
const LOG_BUDGET = Math.log(FALSE_ALARM_RATE / 3);

export const LEAST_RECORDS = 3;
export const LEAST_SHARE = 0.1;
const LEAST_LIFT = 2;
/** For what is too common to double: how many times rarer its absence must be among the failures. */
const LEAST_DROP = 4;

/** A test's failing records within their table. */
export interface Population {
  readonly records: number;
  readonly failing: number;
  /** How many records fail for one event: duplicates come in pairs, which are often copies. */
  readonly groupSize: number;
}

/**
 * How far beyond chance it is that `hits` of the failing records are among the `holders` that have some value: the
 * logarithm of the margin, or undefined if the excess is small or could be luck.
 *
 * The test is Fisher's. Each of `families` (columns) gets an equal part of the false alarm rate, and each of its values
 * a part in proportion to its holders. That is a weighted Bonferroni correction which covers every value in the table,
 * however the candidates were picked, without a count of them.
 */
export function strengthOf(hits: number, holders: number, population: Population, columns: number): number | undefined {
  const { records, failing, groupSize } = population;
  const [share, base] = [hits / failing, holders / records];
  const isLarge = share >= LEAST_LIFT * base || (1 - share) * LEAST_DROP <= 1 - base;
  if (hits < LEAST_RECORDS * groupSize || share < LEAST_SHARE || share <= base || !isLarge) return undefined;
  const copies = (count: number): number => count - Math.floor(count / groupSize);
  const chance = logUpperTail(
    hits - copies(hits),
    holders - copies(hits),
    failing - copies(hits) - copies(failing - hits),
    records - copies(hits) - copies(failing - hits),
  );
  const margin = LOG_BUDGET + Math.log(base / columns) - chance;
  return margin >= 0 ? margin : undefined;
}

/** Whether so many adjacent failures would hardly arise anywhere in the table, by the union bound over its places. */
export function isUnlikelyRun(length: number, { records, failing, groupSize }: Population): boolean {
  const events = Math.floor(length / groupSize);
  return events >= LEAST_RECORDS && Math.log(records) + events * Math.log(failing / records) <= LOG_BUDGET;
}

/** The logarithm of the chance of at least `hits` marked items among `drawn`, when `marked` of `total` are marked. */
export function logUpperTail(hits: number, marked: number, drawn: number, total: number): number {
  const first = logChoose(marked, hits) + logChoose(total - marked, drawn - hits) - logChoose(total, drawn);
  let sum = 1;
  for (let count = hits, term = 1; count < Math.min(marked, drawn) && term > sum * Number.EPSILON; count++) {
    term *= ((marked - count) * (drawn - count)) / ((count + 1) * (total - marked - drawn + count + 1));
    sum += term;
  }
  return first + Math.log(sum);
}

function logChoose(n: number, k: number): number {
  return logFactorial(n) - logFactorial(k) - logFactorial(n - k);
}

/** Stirling's series, where it is good to ten digits. */
function logFactorial(n: number): number {
  if (n < 32) return n < 2 ? 0 : Math.log(n) + logFactorial(n - 1);
  return n * Math.log(n) - n + Math.log(2 * Math.PI * n) / 2 + 1 / (12 * n) - 1 / (360 * n ** 3);
}
