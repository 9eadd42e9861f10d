import type { Column, Spans } from '../../data/batch.js';
import { type Arena, wordsOf } from '../../wasm/arena.js';
import { heap, kernels } from '../../wasm/heap.js';
import { gatherWords } from '../../wasm/spans.js';
import { hasPlainItems, listElements } from './list-elements.js';
import { SpanWriter } from './span-writer.js';
import { isLiteral, textAt, type Vector } from './values.js';

export function vectorColumn(vector: Vector, arena: Arena): Column {
  const { values, picks } = vector;
  const shortcuts = kernels() && values;
  let spans: Spans | undefined;
  let placed = heap().holds(picks) ? picks : undefined;
  const placedPicks = (): Int32Array => (placed ??= wordsOf(arena.copy(picks)));
  return {
    text: (row) => textAt(vector, row),
    spans: () => (spans ??= shortcuts?.spans?.(placedPicks(), arena) ?? spell(vector)),
    spansAt: (rows) => shortcuts?.spans?.(gatherWords(placedPicks(), rows, arena), arena),
    dictionary: () =>
      values.entries && values.entries.starts.length * 2 < picks.length
        ? { entries: values.entries, picks: placedPicks() }
        : undefined,
    numbers: (reading) => shortcuts?.numbers?.(placedPicks(), reading, arena),
    isJsonLiteral: (row) => picks[row]! >= 0 && isLiteral(values),
    jsonLiterals: () => arena.filledBytes(picks.length, Number(isLiteral(values))),
    storedType: values.type,
    isTyped: values.type.kind !== 'untyped' && values.type.kind !== 'text',
    ...(hasPlainItems(values) && { elements: () => listElements(vector, (inner) => vectorColumn(inner, arena)) }),
  };
}

function spell({ values, picks }: Vector): Spans {
  const writer = new SpanWriter(picks.length);
  for (let row = 0; row < picks.length; row++) if (picks[row]! >= 0) writer.text(row, values.text(picks[row]!));
  return writer.finish();
}
