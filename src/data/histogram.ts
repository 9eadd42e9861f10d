import type { NumberProfile } from './profile.js';

// A number's bucket is its sign, its exponent and the first six bits of its mantissa, as in wasm/assembly/profile.ts.
// Integers up to 128 have a bucket each, and any other bucket is at most 1.6% wide.
export const BUCKETS_PER_DOUBLING = 64;
const LEAST_EXPONENT = -64;
/** Buckets are in the order of their numbers, and this one is zero's. */
const ZERO = 8192;
export const BUCKETS = 2 * ZERO;

/** The bucket of `sign × steps / 64 × 2^exponent`, with steps from 64 to 128. */
export function bucketOf(sign: number, exponent: number, steps: number): number {
  const distance = (exponent - LEAST_EXPONENT - 1) * BUCKETS_PER_DOUBLING + steps;
  return ZERO + sign * Math.min(Math.max(distance, 1), ZERO - 1);
}

/** The number in a bucket that is nearest to zero. */
function edgeOf(bucket: number): number {
  const distance = Math.abs(bucket - ZERO);
  const exponent = Math.floor(distance / BUCKETS_PER_DOUBLING) + LEAST_EXPONENT;
  return Math.sign(bucket - ZERO) * (1 + (distance % BUCKETS_PER_DOUBLING) / BUCKETS_PER_DOUBLING) * 2 ** exponent;
}

/** Counts numbers by their size. Counts only add up, so neither their order nor their batches change a figure. */
export class Histogram {
  count = 0;
  min = Number.POSITIVE_INFINITY;
  max = Number.NEGATIVE_INFINITY;
  private readonly counts = new Map<number, number>();

  add(bucket: number, count: number): void {
    this.count += count;
    this.counts.set(bucket, (this.counts.get(bucket) ?? 0) + count);
  }

  extend(min: number, max: number): void {
    this.min = Math.min(this.min, min);
    this.max = Math.max(this.max, max);
  }

  /** Undefined if it is empty. */
  profile(): NumberProfile | undefined {
    const { count, min, max } = this;
    if (count === 0) return undefined;
    const buckets = [...this.counts].sort(([a], [b]) => a - b);
    const quantile = (share: number): number => {
      let seen = 0;
      const [bucket] = buckets.find(([, each]) => {
        seen += each;
        return seen >= share * count;
      })!;
      return Math.min(Math.max(rounded(edgeOf(bucket), 3), min), max);
    };
    const [p5, p25, p50, p75, p95] = [quantile(0.05), quantile(0.25), quantile(0.5), quantile(0.75), quantile(0.95)];
    const zeros = this.counts.get(ZERO) ?? 0;
    const meanOf = (figure: (logSize: number) => number): number =>
      buckets.reduce(
        (sum, [at, each]) => (at === ZERO ? sum : sum + each * figure(Math.log(Math.abs(edgeOf(at))))),
        0,
      ) /
      (count - zeros);
    const mean = meanOf((logSize) => logSize);
    const deviation = Math.sqrt(meanOf((logSize) => (logSize - mean) ** 2));
    return {
      count,
      zeros,
      negatives: buckets.reduce((sum, [at, each]) => (at < ZERO ? sum + each : sum), 0),
      // Adding zero turns -0 into 0, which JSON would do later.
      quantiles: { min: min + 0, p5: p5 + 0, p25: p25 + 0, p50: p50 + 0, p75: p75 + 0, p95: p95 + 0, max: max + 0 },
      geometric_mean: zeros === count ? null : rounded(Math.exp(mean), 5),
      geometric_deviation: zeros === count ? null : rounded(Math.exp(deviation), 4),
    };
  }
}

function rounded(number: number, digits: number): number {
  return Number(number.toPrecision(digits));
}
