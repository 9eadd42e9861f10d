import type { Matcher } from './matcher.js';
import type { LookAround, PatternNode } from './pattern-tree.js';

const NULL = 2;

/**
 * Splits a pattern such as `^(?=.*\d)(?!test).+$` into patterns that each start at the text's start. Each then has an
 * automaton of its own, which is far quicker than looking ahead. Undefined for any other kind of pattern.
 */
export function leadingLookAheads(tree: PatternNode): Pick<LookAround, 'item' | 'negated'>[] | undefined {
  if (tree.kind === 'choice' && tree.items.length === 1) return leadingLookAheads(tree.items[0]!);
  const [start, ...rest] = tree.kind === 'sequence' ? tree.items : [];
  if (start?.kind !== 'anchor' || start.anchor !== 'textStart') return undefined;
  const anchored = (...items: PatternNode[]): PatternNode => ({ kind: 'sequence', items: [start, ...items] });
  const conditions: Pick<LookAround, 'item' | 'negated'>[] = [];
  for (const node of rest) {
    if (node.kind !== 'look' || !node.ahead) break;
    conditions.push({ item: anchored(node.item), negated: node.negated });
  }
  if (conditions.length === 0) return undefined;
  return [...conditions, { item: anchored(...rest.slice(conditions.length)), negated: false }];
}

/** Matches what each of the matchers does, or if it is negated does not. */
export function allOf(parts: readonly { readonly matcher: Matcher; readonly negated: boolean }[]): Matcher {
  return {
    test: (text) => parts.every(({ matcher, negated }) => matcher.test(text) !== negated),
    testBytes: (bytes, start, end) =>
      parts.every(({ matcher, negated }) => matcher.testBytes(bytes, start, end) !== negated),
    testSpans(spans, length, out) {
      const own = new Uint8Array(length);
      out.fill(1, 0, length);
      for (const { matcher, negated } of parts) {
        matcher.testSpans(spans, length, own);
        const flip = Number(negated);
        for (let row = 0; row < length; row++) out[row] = own[row] === NULL ? NULL : out[row]! & (own[row]! ^ flip);
      }
    },
  };
}
