import { isNamedAsKey, wordsOf } from './column-type.js';
import type { ColumnDraft, Relationship, TableDraft } from './draft.js';
import type { TypedTable } from './typed-table.js';

/** The most records that may lack a parent, where the names agree and where only the values do. */
const MOST_ORPHANS_BY_NAME = 0.25;
const MOST_ORPHANS_BY_VALUE = 0.05;
const EXAMPLES = 20;
const LEAST_EXAMPLES = 5;
/** Names that two tables share without meaning the same thing. */
const GENERIC_NAME = /^(?:id|uuid|guid|key|pk|code|no|nr|num|number|seq|line|index|name|title)$/;
/** What can stand in `ref('…')` as it is. */
const REFERABLE = /^[\p{L}\d_.-]+$/u;

export interface DraftedTable {
  readonly draft: Omit<TableDraft, 'parents'>;
  readonly typed: TypedTable;
}

interface Place extends DraftedTable {
  readonly column: ColumnDraft;
}

/** For each column that refers to the key of another table, that table. */
export async function findRelationships(tables: readonly DraftedTable[]): Promise<Map<ColumnDraft, Relationship>> {
  const found = new Map<ColumnDraft, Relationship>();
  const parents = tables
    .filter(({ draft }) => draft.key.length === 1 && REFERABLE.test(draft.name))
    .map((table) => ({ ...table, column: table.draft.key[0]! }));
  if (tables.length < 2 || parents.length === 0) return found;
  const places = tables.flatMap((table) => table.draft.columns.map((column) => ({ ...table, column })));
  const childrenOf = (parent: Place): Place[] =>
    places.filter(({ draft, column }) => draft !== parent.draft && areComparable(column, parent.column));
  const propose = async (child: Place, parent: Place, mostShare: number): Promise<void> => {
    const orphans = await child.typed.countOrphans(child.column, parent.typed, parent.column);
    if (orphans > child.column.values * mostShare || orphans >= (found.get(child.column)?.orphans ?? Infinity)) return;
    found.set(child.column, { table: parent.draft.name, key: parent.column, orphans });
  };
  for (const parent of parents) {
    for (const child of childrenOf(parent))
      if (isNamedFor(child, parent)) await propose(child, parent, MOST_ORPHANS_BY_NAME);
  }
  // Any small number is somebody's id, so only text can show a relationship by its values alone.
  const examples = new Map<Place, string[]>();
  for (const place of places) {
    const isText = place.column.sql === 'text' || place.column.sql === 'uuid';
    if (isText && !found.has(place.column) && !isKey(place)) examples.set(place, await examplesOf(place));
  }
  for (const parent of parents) {
    const children = childrenOf(parent).filter((child) => (examples.get(child)?.length ?? 0) >= LEAST_EXAMPLES);
    const missing = await missingFrom(
      parent,
      children.flatMap((child) => examples.get(child)!),
    );
    for (const child of children) {
      const own = examples.get(child)!;
      if (own.filter((text) => missing.has(text)).length <= own.length / 2)
        await propose(child, parent, MOST_ORPHANS_BY_VALUE);
    }
  }
  return found;
}

function areComparable(child: ColumnDraft, parent: ColumnDraft): boolean {
  const [own, other] = [child, parent].map(({ sql }) => (sql === 'bigint' ? 'integer' : sql));
  return own === other && ['integer', 'text', 'uuid'].includes(own ?? '');
}

function isKey({ draft, column }: Place): boolean {
  return draft.key.length === 1 && draft.key[0] === column;
}

/** `customer_id` and `billing_customer_id` are named for the key of `customers`, whether that is `id` or `customer_id`. */
function isNamedFor(child: Place, parent: Place): boolean {
  const [own, key] = [wordsOf(child.column.name), wordsOf(parent.column.name)];
  const table = wordsOf(parent.draft.name).split('_').at(-1)!;
  const things = [table, table.replace(/s$/, ''), table.replace(/es$/, ''), table.replace(/ies$/, 'y')];
  const endsWith = (name: string): boolean => `_${own}`.endsWith(`_${name}`);
  const last = key.split('_').at(-1)!;
  if (things.some((thing) => endsWith(`${thing}_${last}`) || endsWith(thing + last))) return true;
  // Two tables with the same key may be peers, such as two months of orders.
  if (isKey(child)) return false;
  return things.includes(own) || (isNamedAsKey(key) && !GENERIC_NAME.test(key) && endsWith(key));
}

/** Some distinct values of a column, other than plain digits. */
async function examplesOf({ typed, column }: Place): Promise<string[]> {
  const examples = new Set<string>();
  for await (const batch of typed.batches()) {
    const cells = batch.column(column.name);
    for (let row = 0; cells && row < batch.length && examples.size < EXAMPLES; row++) {
      const text = cells.text(row);
      if (text !== null && /\D/.test(text)) examples.add(text);
    }
    if (examples.size === EXAMPLES) break;
  }
  return [...examples];
}

async function missingFrom({ typed, column }: Place, texts: readonly string[]): Promise<Set<string | null>> {
  const missing = new Set<string | null>(texts);
  for await (const batch of typed.batches()) {
    if (missing.size === 0) break;
    const cells = batch.column(column.name);
    for (let row = 0; cells && row < batch.length; row++) missing.delete(cells.text(row));
  }
  return missing;
}
