import { editDistance } from '../../data/suggest.js';
import type { ColumnStats } from './column-stats.js';

/** A rare value that is probably a common one, misspelt. */
export interface NearMiss {
  readonly value: string;
  readonly count: number;
  readonly meant: string;
}

const LEAST_COMMON = 5;
/** How rare a miss is: at most this share of the column, and this many times rarer than the value that was meant. */
const OTHER_CASE = { share: 0.1, times: 4 };
const TYPO = { share: 0.03, times: 8 };

interface Spelling {
  readonly value: string;
  readonly count: number;
  readonly folded: string;
}

/** The values that differ from a far commoner one in case or spacing, or by one letter. The most frequent come first. */
export function findNearMisses({ categories, values }: ColumnStats): NearMiss[] {
  const spellings = [...(categories ?? [])]
    .map(([value, { count }]) => ({ value, count, folded: fold(value) }))
    .sort((a, b) => b.count - a.count);
  const isRare = ({ count }: Spelling, share: number): boolean => count <= Math.max(2, values * share);
  const common = spellings.filter(({ count }) => count >= LEAST_COMMON);
  const outnumbers = (usual: Spelling, rare: Spelling, { share, times }: typeof TYPO): boolean =>
    isRare(rare, share) && usual.count >= rare.count * times;
  // Among codes such as LAX and LAS, one letter is an ordinary difference.
  const areCodes = (): boolean =>
    common.some((a, place) =>
      common.slice(place + 1).some((b) => !outnumbers(a, b, TYPO) && isTypo(b.folded, a.folded)),
    );
  const misses = spellings.flatMap((rare) => {
    const meant = common.find((usual) =>
      usual.folded === rare.folded
        ? outnumbers(usual, rare, OTHER_CASE)
        : outnumbers(usual, rare, TYPO) && isTypo(rare.folded, usual.folded),
    );
    return meant ? [{ value: rare.value, count: rare.count, meant: meant.value }] : [];
  });
  const sameLetters = misses.filter(({ value, meant }) => fold(value) === fold(meant));
  return sameLetters.length < misses.length && areCodes() ? sameLetters : misses;
}

function fold(value: string): string {
  return value
    .normalize()
    .trim()
    .toLowerCase()
    .replaceAll(/(?<=[\p{L}\d])[\s_-]+(?=[\p{L}\d])/gu, ' ');
}

/** One edit in a word of three letters or more. `type a` and `type b` differ on purpose, as do `tier1` and `tier2`. */
function isTypo(typed: string, meant: string): boolean {
  if (Math.abs(typed.length - meant.length) > 1 || typed.replaceAll(/\D/g, '') !== meant.replaceAll(/\D/g, ''))
    return false;
  const words = typed.split(' ');
  const changed = meant.split(' ').filter((word) => !words.includes(word));
  return changed.length <= 2 && changed.some((word) => /\p{L}{3}/u.test(word)) && editDistance(typed, meant) === 1;
}
