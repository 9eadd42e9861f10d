import { seeded } from '../causes/generated-orders.js';

/** Gives whole numbers below a bound, the same ones for the same seed. */
export function seededBelow(seed) {
  const random = seeded(seed);
  return (bound) => Math.floor(random() * bound);
}
