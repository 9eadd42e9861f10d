import { listValues, mapValues, structValues } from '../columnar/nested-values.js';
import { everyIndex, joinVectors, type Values, type Vector } from '../columnar/values.js';
import type { Page } from './pages.js';
import { collectionKind, isRepeated, type SchemaNode } from './schema-nodes.js';

const ROWS_AT_ONCE = 8192;

/** Rebuilds a nested column, some thousand rows at a time. `leaves` has their pages by their place in the row group. */
export function* assembleRows(column: SchemaNode, leaves: ReadonlyMap<number, Iterable<Page>>): Generator<Vector> {
  const stretches = [...leaves].map(([place, pages]) => [place, cutRows(pages)] as const);
  for (;;) {
    const next = stretches.flatMap(([place, rows]) => {
      const { done, value } = rows.next();
      return done ? [] : [[place, value] as const];
    });
    if (next.length === 0) return;
    if (next.length < leaves.size) throw new Error('the fields of a column differ in their number of rows');
    yield assemble(column, new Map(next));
  }
}

/** A leaf's entries for each stretch of rows. A row begins at each entry that repeats nothing. */
function* cutRows(pages: Iterable<Page>): Generator<Page> {
  let [pieces, rows]: [Page[], number] = [[], 0];
  for (const { values, picks, definitions, repetitions } of pages) {
    const piece = (from: number, to: number): Page => ({
      values,
      picks: picks.subarray(from, to),
      definitions: definitions?.subarray(from, to),
      repetitions: repetitions?.subarray(from, to),
    });
    let start = 0;
    for (let entry = 0; entry < picks.length; entry++) {
      if (repetitions?.[entry] || ++rows <= ROWS_AT_ONCE) continue;
      yield joinPages(entry > start ? [...pieces, piece(start, entry)] : pieces);
      [pieces, rows, start] = [[], 1, entry];
    }
    if (start < picks.length) pieces.push(piece(start, picks.length));
  }
  if (pieces.length > 0) yield joinPages(pieces);
}

function joinPages(pages: readonly Page[]): Page {
  const vector = joinVectors(pages);
  const joined = (levelsOf: (page: Page) => Int32Array | undefined): Int32Array => {
    const levels = new Int32Array(vector.picks.length);
    let start = 0;
    for (const page of pages) {
      levels.set(levelsOf(page) ?? [], start);
      start += page.picks.length;
    }
    return levels;
  };
  return {
    ...vector,
    definitions: joined((page) => page.definitions),
    repetitions: joined((page) => page.repetitions),
  };
}

/** The levels of the nearest list around a node: an entry of a leaf that meets both is one of that list's items. */
type Within = Pick<SchemaNode, 'definition' | 'repetition'>;

const ROWS: Within = { definition: 0, repetition: 0 };

/** Rebuilds rows from the levels of their leaves. */
export function assemble(column: SchemaNode, leaves: ReadonlyMap<number, Page>): Vector {
  /** The entries of the node's first leaf that begin an item of `within`. */
  function entries(node: SchemaNode, within: Within): Int32Array {
    const { picks, definitions, repetitions } = leaves.get(node.chunk)!;
    return everyIndex(picks.length).filter(
      (entry) => repetitions![entry]! <= within.repetition && definitions![entry]! >= within.definition,
    );
  }

  function offsets(repeated: SchemaNode, within: Within): Int32Array {
    const [lists, items] = [entries(repeated, within), entries(repeated, repeated)];
    let item = 0;
    return everyIndex(lists.length + 1).map((list) => {
      while (item < items.length && items[item]! < (lists[list] ?? Number.POSITIVE_INFINITY)) item++;
      return item;
    });
  }

  function field(node: SchemaNode, within: Within): Vector {
    if (!isRepeated(node)) return single(node, within);
    const bounds = offsets(node, within);
    return { values: listValues(bounds, single(node, node)), picks: everyIndex(bounds.length - 1) };
  }

  function single(node: SchemaNode, within: Within): Vector {
    const { values, picks, definitions } = leaves.get(node.chunk)!;
    const own = entries(node, within);
    if (node.children.length === 0) return { values, picks: own.map((entry) => picks[entry]!) };
    const present = own.map((entry, index) => (definitions![entry]! >= node.definition ? index : -1));
    return { values: group(node, within), picks: present };
  }

  function group(node: SchemaNode, within: Within): Values {
    const kind = collectionKind(node);
    if (!kind) {
      const fields = node.children.map((child) => field(child, within));
      return structValues(
        node.children.map((child) => child.element.name),
        fields,
      );
    }
    const repeated = node.children[0]!;
    const [first, second] = repeated.children;
    const bounds = offsets(repeated, within);
    if (kind === 'map') return mapValues(bounds, field(first!, repeated), field(second!, repeated));
    // In the older layouts of a list, the repeated node is itself the item.
    const isItem = !first || second || ['array', `${node.element.name}_tuple`].includes(repeated.element.name);
    return listValues(bounds, isItem ? single(repeated, repeated) : field(first, repeated));
  }

  return field(column, ROWS);
}
