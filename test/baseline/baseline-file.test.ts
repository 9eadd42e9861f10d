import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Baseline } from '../../src/baseline/baseline.js';
import { baselineText, labelOf, readBaseline } from '../../src/baseline/baseline-file.js';
import { hashId, keyId } from '../../src/engine/evidence/failure-id.js';
import { Scratch } from '../../src/engine/spill/scratch.js';
import { scratch } from '../support/cli.js';

const HEADER = '{"rowgate_baseline":1}';
const LINE = '{"table":"t","test":"x","key":{"id":"1"}}';
const read = (text) => new Baseline(scratch({ 'known.jsonl': text }).path('known.jsonl'), new Scratch(2 ** 20));

it('reads back any names and values, with CRLF and a BOM too, and writes no control character', () => {
  const box = scratch();
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string(),
    fc.constantFrom('__proto__', '2', '10', '\x1b[2J\x9b\u202e', '\r\n'),
  );
  const cells = fc.uniqueArray(fc.tuple(text, fc.option(text)), { selector: ([name]) => name, maxLength: 3 });
  const identity = fc.oneof(
    cells.map(keyId),
    fc.tuple(cells, fc.option(text, { nil: undefined })).map((pair) => hashId(...pair)),
  );
  const failures = fc
    .array(fc.tuple(identity, fc.integer({ min: 1, max: 3 })), { minLength: 1, maxLength: 4 })
    .map((pairs) => new Map(pairs));
  const label = fc.tuple(fc.option(text), text, fc.integer({ min: 1, max: 2 })).map((parts) => labelOf(...parts));
  const property = fc.property(
    fc.array(fc.tuple(label, failures), { maxLength: 4 }),
    fc.boolean(),
    (pairs, windows) => {
      const baseline = [...new Map(pairs)].flatMap(([label, counts]) =>
        [...counts].map(([identity, count]) => ({ label, identity, count })),
      );
      const written = [...baselineText(baseline)].join('');
      expect(written.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
      box.write('known.jsonl', windows ? `\ufeff${written.replaceAll('\n', '\r\n')}` : written);
      const entries = [];
      readBaseline(box.path('known.jsonl'), (entry) => entries.push(entry) > 0);
      expect(entries).toEqual(baseline);
    },
  );
  fc.assert(property, { seed: 7, numRuns: 200 });
});

it('hashes as baselines already written expect', () => {
  // The first 32 digits of the SHA-256 of [["a","1"],["b","x"]].
  expect(
    hashId(
      [
        ['b', 'x'],
        ['a', '1'],
      ],
      undefined,
    ),
  ).toBe('"hash":"2d5764126240855926f8eb7aa7ad1bae"');
});

it.each([
  ['', /is no baseline/],
  ['id,name\n', /is no baseline/],
  [`${LINE}\n`, /is no baseline/],
  ['{"rowgate_baseline":2}\nanything', /version 2.*Upgrade rowgate/],
  [`${HEADER}\n\n${LINE.slice(0, -5)}`, /known.jsonl:3: this line is damaged/],
  [`${HEADER}\nnull`, /:2: this line is damaged/],
  [`${HEADER}\n${LINE.replace('"1"', '1')}`, /:2: this line is damaged/],
  [`${HEADER}\n${LINE.replace('}}', '},"count":0}')}`, /:2: this line is damaged/],
  [`${HEADER}\n${LINE.replace('}}', '},"cuont":2}')}`, /:2: this line is damaged/],
  [`${HEADER}\n{"table":"t","test":"x","hash":"abc"}`, /:2: this line is damaged/],
  [`${HEADER}\n<<<<<<< HEAD\n${LINE}`, /:2: .*merge conflict/],
  [`${HEADER}\n${LINE}\n${LINE}`, /:3: .*listed twice/],
])('refuses %j', (text, message) => {
  expect(() => read(text)).toThrow(message);
});
