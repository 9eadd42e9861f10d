/**
 * The chance of reporting any cause for a test whose failures are random. Values, files and runs each get a third of
 * it.
 */
const FALSE_ALARM_RATE = 0.03;
const LOG_BUDGET = Math.log(FALSE_ALARM_RATE / 3);

export const LEAST_RECORDS = 3;
export const LEAST_SHARE = 0.1;
const LEAST_LIFT = 2;
/**
 * A value that most records have can't be twice as common. Instead, lacking it must be this many times rarer among the
 * failures.
 */
const LEAST_DROP = 4;

/** How many records a table has, and how many of them fail a test. */
export interface Population {
  readonly records: number;
  readonly failing: number;
  /**
   * How many records fail together for one reason. It is 2 for duplicates, which come in pairs that are often
   * identical.
   */
  readonly groupSize: number;
}

/**
 * Scores a value that `hits` failing records and `holders` records in all have. Higher is stronger. Returns undefined
 * if the excess is small or could be chance.
 * This is Fisher's exact test with a weighted Bonferroni correction: each of the `columns` gets an equal part of the
 * false alarm rate, and each value a part in proportion to its holders. That covers every value in the table, however
 * the candidates were picked.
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

/** Whether this many adjacent failures are unlikely to occur by chance anywhere in the table (a union bound). */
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
