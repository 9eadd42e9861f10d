import fc from 'fast-check';
import { expect, it } from 'vitest';
import { copierLike } from '../../src/formats/objects/disposable-copy.js';

const objectsIn = (value) =>
  typeof value === 'object' && value !== null ? [value, ...Object.values(value).flatMap(objectsIn)] : [];
const json = fc.jsonValue({ maxDepth: 4, stringUnit: fc.constantFrom('a', '"', '__proto__') }).map(JSON.stringify);

it('copies any record whole and shares no object with it, whatever the sample', () => {
  const property = fc.property(json, json, (sample, other) => {
    const copier = copierLike(JSON.parse(sample));
    for (const text of [sample, other]) {
      const record = JSON.parse(text);
      const copy = copier(record);
      expect(JSON.stringify(copy)).toBe(text);
      expect(objectsIn(copy).filter((each) => objectsIn(record).includes(each))).toEqual([]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

it('copies dates and cycles', () => {
  const record = { at: new Date(0), children: [] };
  record.children.push(record, record);
  const copy = copierLike(record)(record);
  copy.at.setTime(1);
  copy.children[1].children[0].at.setTime(2);
  expect(record.at.getTime()).toBe(0);
});
