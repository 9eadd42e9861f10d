import type { ColumnDraft } from './draft.js';

/** Words that some database reserves, and that a column is likely to be called. */
const RESERVED = new Set(
  `all and any array as asc between both by case cast check collate column constraint create cross current current_date
  current_time current_timestamp current_user default desc distinct do else end except exists false fetch for foreign from
  full grant group having in index inner intersect interval into is join key leading left like limit natural not null offset
  on only or order outer over partition primary range references right row rows select set some start table then to
  trailing true union unique user using values when where window with`.split(/\s+/),
);

export function sqlName({ name }: ColumnDraft): string {
  return /^[a-z_][a-z\d_]*$/.test(name) && !RESERVED.has(name) ? name : `"${name.replaceAll('"', '""')}"`;
}
