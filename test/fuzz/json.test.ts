import fc from 'fast-check';
import { expect, it } from 'vitest';
import { RowgateError } from '../../src/data/errors.js';
import { piped, readTable } from '../formats/columnar/read-table.js';

const PROPERTIES = 3;
const milliseconds = (Number(process.env.FUZZ_SECONDS ?? 0) * 1000) / PROPERTIES;

function fuzz(name, property) {
  const check = async () => {
    const deadline = Date.now() + milliseconds;
    let seed = 0;
    do await fc.assert(property, { seed: seed++, numRuns: 200 });
    while (Date.now() < deadline);
  };
  it(name, check, milliseconds + 60_000);
}

const names = ['a', 'é"', 'a_key_longer_than_one_vector'];
const text = fc.string({
  unit: fc.oneof(fc.constantFrom(...'"\\[]{},: \n1'), fc.string({ unit: 'binary', maxLength: 1 })),
});
const value = fc.oneof(text, fc.jsonValue({ maxDepth: 2 }), fc.integer());
const record = fc.dictionary(fc.constantFrom(...names, 'other'), value);
const size = fc.integer({ min: 1, max: 300 });
const edits = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom('', ...'"\\[]{},:0-.eu \t\0', 'null')), {
  maxLength: 2,
});

const asciiOnly = (json) =>
  json.replaceAll(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
const line = fc
  .tuple(record, fc.boolean())
  .map(([fields, ascii]) => (ascii ? asciiOnly : String)(JSON.stringify(fields)));

function edited(json, changes) {
  const characters = [...json];
  for (const [at, lost, added] of changes) characters.splice(at % (characters.length + 1), lost, added);
  return characters.join('');
}

function parsed(json) {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

function expectRecords({ cells, malformed, length }, records) {
  expect(length).toBe(records.length);
  records.forEach((fields, row) => {
    const reason = malformed.find((entry) => entry.row === row)?.reason;
    // JSON.parse takes these two, and loses data on both.
    if (/more than once|surrogate/.test(reason)) return;
    const isObject = typeof fields === 'object' && fields !== null && !Array.isArray(fields);
    expect(reason === undefined).toBe(isObject);
    for (const name of names) {
      const expected = isObject ? fields[name] : null;
      const cell = cells[name][row];
      if (expected !== undefined) expect(typeof expected === 'string' ? cell : JSON.parse(cell)).toEqual(expected);
    }
  });
}

const read = (json, name, bytes) => readTable(piped(json, name, bytes), { names, blockBytes: bytes });

fuzz(
  'JSON Lines agrees with JSON.parse on every line, sound or not',
  fc.asyncProperty(
    fc.array(fc.tuple(line, edits)),
    fc.constantFrom('\n', '\r\n', '\r'),
    size,
    async (rows, end, bytes) => {
      const lines = ['{}', ...rows.map(([json, changes]) => edited(json, changes))];
      const table = await read(lines.join(end), 'a.jsonl', bytes);
      expectRecords(table, lines.filter((json) => json.trim() !== '').map(parsed));
    },
  ),
);

fuzz(
  'an array or a sequence gives its records at any indent',
  fc.asyncProperty(fc.array(record), fc.nat(2), fc.boolean(), size, async (records, indent, isArray, bytes) => {
    const spell = (item) => JSON.stringify(item, null, indent);
    const table = await read(isArray ? spell(records) : records.map(spell).join(''), 'a.json', bytes);
    expect(table.malformed).toEqual([]);
    expectRecords(table, JSON.parse(JSON.stringify(records)));
  }),
);

fuzz(
  'a damaged array is read as JSON.parse reads it, or flagged',
  fc.asyncProperty(fc.array(line), edits, size, async (lines, changes, bytes) => {
    const json = `[${edited(`${lines.join(',\n')}]`, changes)}`;
    const records = parsed(json);
    const table = await read(json, 'a.json', bytes).catch((error) => error);
    if (records) expectRecords(table, records);
    else if (table instanceof Error) expect(table).toBeInstanceOf(RowgateError);
    else if (!/,\s*\]\s*$|\]\s*\[/.test(json)) expect(table.malformed).not.toEqual([]);
  }),
);
