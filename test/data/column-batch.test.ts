import fc from 'fast-check';
import { expect, it } from 'vitest';
import { cellIn, joinSlices, textData } from '../../src/data/column-batch.js';

const cells = fc.oneof(
  fc.array(fc.option(fc.constantFrom('', 'a', 'bé')), { maxLength: 40, size: 'max' }),
  fc.array(fc.constantFrom('', 'a', 'bé'), { maxLength: 40, size: 'max' }),
);

it('joins any slices of texts and of dictionaries, with their NULLs', () => {
  const property = fc.property(fc.array(fc.tuple(cells, fc.nat(12), fc.nat(12)), { minLength: 2 }), (pieces) => {
    const slices = pieces.map(([texts, head, tail]) => {
      const values = [...new Set(texts)];
      const picks = values.length === 1 ? undefined : Int32Array.from(texts, (text) => values.indexOf(text));
      const batch = { length: texts.length, columns: [textData(texts), { kind: 'dictionary', values, picks }] };
      const from = Math.min(head, texts.length);
      return { batch, from, to: Math.max(from, texts.length - tail) };
    });
    const expected = slices.flatMap(({ from, to }, place) => pieces[place][0].slice(from, to));
    const { length, columns } = joinSlices(slices, [{ type: 'text' }, { type: 'text' }]);
    for (const data of columns) expect(Array.from({ length }, (_, row) => cellIn(data, row))).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
