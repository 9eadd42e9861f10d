import fc from 'fast-check';
import { expect, it } from 'vitest';
import { RowgateError } from '../../src/data/errors.js';
import { openCsv } from '../../src/formats/csv/open-csv.js';
import { cellLists, expectExactNumbers } from '../formats/csv/exact-numbers.js';
import { cutAt, drain, optionsOf, sourceOf, withoutWebAssembly } from '../formats/csv/reading.js';

const seconds = Number(process.env.FUZZ_SECONDS ?? 0);
const effort = (numRuns) =>
  seconds > 0
    ? { seed: 2, numRuns: Number.MAX_SAFE_INTEGER, interruptAfterTimeLimit: seconds * 500 }
    : { seed: 2, numRuns };
const timeout = (seconds + 120) * 1000;

const marks = [...',,,,;\t|"""\'\\#  \n\n\r\0\u00a0é', '\r\n', '""', '","', 'a', 'b', '12.5', 'sep=', 'x'.repeat(40)];
const inputs = fc
  .tuple(
    fc.constantFrom('', 'a\n', 'a,b\n', 'a,b,\n', 'a, b\n1, 2\n', 'a,b\n1,2,\n', 'a;b;c\r\n'),
    fc.string({ unit: fc.constantFrom(...marks), maxLength: 120, size: 'max' }),
  )
  .map((parts) => Buffer.from(parts.join('')));
const sometimes = (...values) => fc.constantFrom(undefined, undefined, undefined, ...values);
const settings = fc.record({
  delimiter: sometimes(',', ' ', ',,', 'é'),
  quote: sometimes("'", ''),
  escape: sometimes('\\'),
  comment: sometimes('#', '##'),
  skipRows: sometimes(1),
  header: sometimes(false),
  nullValues: sometimes(['a']),
  keepQuotedEmpty: sometimes(true),
  trim: sometimes(true),
  declaredColumns: sometimes(['a', 'b']),
  limits: sometimes({ recordBytes: 90, columns: 5 }),
});

async function outcome(chunks, options) {
  try {
    return await drain(await openCsv(sourceOf(chunks), optionsOf(options)));
  } catch (error) {
    if (!(error instanceof RowgateError)) throw error;
    // When the limit cuts the head short, the dialect is a guess, and so is the line on which the long record starts.
    return { refusal: error.message.replace(/line \d+(?=: the record is longer)/, 'a line') };
  }
}

it('reads any text in one way, and loses none of it', { timeout }, async () => {
  const cutLists = fc.array(fc.nat(), { maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(inputs, settings, cutLists, fc.nat(100), async (bytes, options, cuts, blockBytes) => {
      const whole = await outcome([bytes], options);
      expect(await outcome(cutAt(bytes, cuts), { ...options, blockBytes })).toEqual(whole);
      expect(await withoutWebAssembly(() => outcome([bytes], options))).toEqual(whole);
      if (whole.refusal) return;
      const lines = bytes.toString().match(/[^\r\n]*(\r\n|\n|\r)|[^\r\n]+/g);
      for (const [index, raw] of whole.raws.entries()) {
        expect(
          lines
            .slice(whole.lines[index] - 1)
            .join('')
            .slice(0, raw.length),
        ).toBe(raw);
      }
      expect(whole.endLine).toBe(lines.length + 1);
    }),
    effort(600),
  );
});

it('decodes no number that the exact reader would not', { timeout }, () => {
  fc.assert(fc.property(cellLists, expectExactNumbers), effort(100));
});
