import { listValues, mapValues, structValues } from '../columnar/nested-values.js';
import { everyIndex, type Values, type Vector } from '../columnar/values.js';
import { RowCursor, wholeRows } from './page-rows.js';
import type { Page } from './pages.js';
import { collectionKind, isRepeated, type SchemaNode } from './schema-nodes.js';

/** With a few elements to a row, they still fit one batch. */
const ROWS_AT_ONCE = 16_384;

/**
 * Rebuilds a nested column, in stretches of rows that lie in one page of every leaf, so that their values need no joining.
 * `leaves` has their pages by their place in the row group.
 */
export function* assembleRows(column: SchemaNode, leaves: ReadonlyMap<number, Iterable<Page>>): Generator<Vector> {
  const cursors = [...leaves].map(([place, pages]) => [place, new RowCursor(wholeRows(pages))] as const);
  for (;;) {
    const counts = cursors.map(([, cursor]) => cursor.rowsAtHand());
    if (counts.every((count) => count === 0)) return;
    const rows = counts.reduce((least, count) => Math.min(least, count), ROWS_AT_ONCE);
    if (rows === 0) throw new Error('the fields of a column differ in their number of rows');
    yield assemble(column, new Map(cursors.map(([place, cursor]) => [place, cursor.take(rows)])));
  }
}

/** The levels of the nearest list around a node: an entry of a leaf that meets both is one of that list's items. */
type Within = Pick<SchemaNode, 'definition' | 'repetition'>;

const ROWS: Within = { definition: 0, repetition: 0 };

/** Rebuilds rows from the levels of their leaves. */
export function assemble(column: SchemaNode, leaves: ReadonlyMap<number, Page>): Vector {
  const offsets = (repeated: SchemaNode, within: Within): Int32Array =>
    listOffsets(leaves.get(repeated.chunk)!, within, repeated);

  function field(node: SchemaNode, within: Within): Vector {
    if (!isRepeated(node)) return single(node, within);
    const bounds = offsets(node, within);
    return { values: listValues(bounds, single(node, node)), picks: everyIndex(bounds.length - 1) };
  }

  function single(node: SchemaNode, within: Within): Vector {
    const leaf = leaves.get(node.chunk)!;
    return node.children.length === 0
      ? { values: leaf.values, picks: itemPicks(leaf, within, undefined) }
      : { values: group(node, within), picks: itemPicks(leaf, within, node.definition) };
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

/**
 * A pick for each item of `within`, from the entries of a leaf.
 * @param defined For a group, the level from which it is not NULL. Without it, the picks are the leaf's own.
 */
function itemPicks({ picks, definitions, repetitions }: Page, within: Within, defined: number | undefined): Int32Array {
  const { definition: least, repetition: most } = within;
  const items = new Int32Array(picks.length);
  let count = 0;
  for (let entry = 0; entry < picks.length; entry++) {
    const definition = definitions ? definitions[entry]! : 0;
    if (definition < least || (repetitions && repetitions[entry]! > most)) continue;
    items[count] = defined === undefined ? picks[entry]! : definition >= defined ? count : -1;
    count++;
  }
  return items.subarray(0, count);
}

/** For each item of the outer list, where its items start in the inner one. */
function listOffsets({ picks, definitions, repetitions }: Page, outer: Within, inner: Within): Int32Array {
  const offsets = new Int32Array(picks.length + 1);
  let [lists, items] = [0, 0];
  for (let entry = 0; entry < picks.length; entry++) {
    const definition = definitions![entry]!;
    const repetition = repetitions![entry]!;
    if (repetition <= outer.repetition && definition >= outer.definition) offsets[lists++] = items;
    if (repetition <= inner.repetition && definition >= inner.definition) items++;
  }
  offsets[lists] = items;
  return offsets.subarray(0, lists + 1);
}
