import fc from 'fast-check';
import { from, lastValueFrom, toArray } from 'rxjs';
import { expect, it } from 'vitest';
import {
  acceptedRange,
  defineRules,
  gate,
  notNull,
  relationships,
  runTests,
  unique,
  uniqueCombination,
  validate,
} from '../../src/index.js';
import { scratch } from '../support/cli.js';

const rulesOf = (selfReference) =>
  defineRules({
    table: 'items',
    columns: { id: 'integer', parent: 'integer', size: 'integer' },
    tests: [
      unique('id'),
      uniqueCombination(['code', 'size']),
      notNull('code'),
      acceptedRange('size', { max: 8 }),
      acceptedRange('size', { min: 2, severity: 'warn' }),
      ...(selfReference ? [relationships('parent', { to: 'items', field: 'id' })] : []),
    ],
  });

const small = (max) => fc.integer({ min: 0, max });
const rarely = (usual, rare) => fc.oneof({ arbitrary: usual, weight: 9 }, { arbitrary: rare, weight: 1 });
const item = fc.record({
  id: rarely(small(25), fc.constantFrom('x', null)),
  parent: fc.option(small(25), { freq: 2 }),
  code: rarely(fc.constantFrom('a', 'b,', 'c"', 'd\n', 'é', '=f'), fc.constant(null)),
  size: small(9),
});
const items = fc.array(rarely(item, fc.constant('broken')), { minLength: 1, maxLength: 30, size: 'max' });

const field = (value) => (value === null ? '' : typeof value === 'string' ? `"${value.replaceAll('"', '""')}"` : value);
const FORMATS = {
  csv: {
    header: 'n,id,parent,code,size\n',
    line: (each, n) =>
      `${[n, ...(each === 'broken' ? [] : [each.id, each.parent, each.code, each.size].map(field))]}\r\n`,
  },
  jsonl: { header: '', line: (each, n) => (each === 'broken' ? `{"n":${n}\n` : `${JSON.stringify({ n, ...each })}\n`) },
};

/** The split, worked out the slow and plain way. */
function expectedValid(records, selfReference) {
  const isEarlier = (at, same) => records.slice(0, at).some((other) => other !== 'broken' && same(other));
  const valid = records.map(
    (each, at) =>
      each !== 'broken' &&
      each.id !== 'x' &&
      each.code !== null &&
      each.size <= 8 &&
      !isEarlier(at, (other) => each.id !== null && other.id === each.id) &&
      !isEarlier(at, (other) => other.code === each.code && other.size === each.size),
  );
  for (let pass = 0; selfReference && pass < records.length; pass++) {
    records.forEach(({ parent }, at) => {
      valid[at] &&= parent === null || records.some(({ id }, other) => valid[other] && id === parent);
    });
  }
  return valid;
}

it('puts every record of a file on exactly one side, and the valid side passes', async () => {
  const dir = scratch();
  const law = async (records, selfReference, format, blockSize) => {
    const rules = rulesOf(selfReference);
    const { header, line } = FORMATS[format];
    const lines = records.map(line);
    const [input, valid] = [dir.path(`items.${format}`), dir.path(`valid.${format}`)];
    dir.write(`items.${format}`, header + lines.join(''));
    const options = { rules, blockSize, threads: 1, reading: { header: true, skipRows: 0, delimiter: ',' } };
    await runTests({ ...options, inputs: [input], valid, invalid: dir.path('bad.csv'), allowPartial: true });

    const expected = expectedValid(records, selfReference);
    expect(dir.read(`valid.${format}`)).toBe(header + lines.filter((_, n) => expected[n]).join(''));
    const held = dir.readCsv('bad.csv').map((row) => Number(row.n || /\d+/.exec(row.RAW_RECORD)));
    expect(held).toEqual(records.flatMap((_, n) => (expected[n] ? [] : [n])));
    const { summary } = await runTests({ ...options, inputs: [valid] });
    expect(['pass', 'warn']).toContain(summary.status);
  };
  // A file that starts with a broken line may be read as one JSON value over several lines.
  const readable = items.filter(([first]) => first !== 'broken');
  const property = fc.asyncProperty(
    readable,
    fc.boolean(),
    fc.constantFrom('csv', 'jsonl'),
    fc.integer({ min: 1, max: 400 }),
    law,
  );
  await fc.assert(property, { seed: 11, numRuns: 30 });
});

it('splits objects the same way', async () => {
  const law = async (records, selfReference) => {
    const checked = await lastValueFrom(from(records).pipe(gate(rulesOf(selfReference)), toArray()));
    expect(checked.map(({ record }) => record)).toEqual(records);
    expect(checked.map(({ valid }) => valid)).toEqual(expectedValid(records, selfReference));
    const passed = checked.filter(({ valid }) => valid).map(({ record }) => record);
    const rows = await lastValueFrom(from(passed).pipe(validate(rulesOf(selfReference)), toArray()));
    expect(rows.filter((row) => row.SEVERITY === 'error')).toEqual([]);
  };
  await fc.assert(fc.asyncProperty(items, fc.boolean(), law), { seed: 12, numRuns: 50 });
});

it('gives the rows and counts that a file of the same records gives', async () => {
  const dir = scratch();
  const rules = rulesOf(true);
  const essence = (rows) => rows.map((row) => [row.RECORD_NUMBER, row.RULE_NAME, row.EXPLANATION].join()).sort();
  const law = async (records) => {
    dir.write('items.jsonl', records.map((each) => `${JSON.stringify(each)}\n`).join(''));
    const { summary } = await runTests({
      rules,
      inputs: [dir.path('items.jsonl')],
      export: dir.path('rows.csv'),
      escapeFormulas: false,
    });
    let ours: unknown;
    const rows = await lastValueFrom(
      from(records).pipe(validate(rules, { onResult: (result) => (ours = result) }), toArray()),
    );
    expect(essence(rows)).toEqual(essence(dir.readCsv('rows.csv')));
    expect(ours).toEqual({ ...summary, processing_id: expect.any(String) });
  };
  await fc.assert(fc.asyncProperty(fc.array(item, { minLength: 1, maxLength: 30, size: 'max' }), law), {
    seed: 13,
    numRuns: 30,
  });
});

it('holds back a key exactly when the horizon has it from another position', async () => {
  const rules = defineRules({ table: 'events', tests: [unique('id')] });
  const events = fc.array(fc.record({ id: small(6), offset: small(2) }), { maxLength: 60, size: 'max' });
  const law = async (records, window, horizon) => {
    const owners = new Map();
    const expected = records.map(({ id, offset }, at) => {
      const known = owners.get(id);
      const isLive =
        known && (horizon ? at - known.at <= horizon : Math.floor(at / window) === Math.floor(known.at / window));
      owners.set(id, { at, offset: isLive ? known.offset : offset });
      return !isLive || known.offset === offset;
    });
    const operator = gate(rules, { window, horizon, position: ({ offset }) => ({ partition: 0, offset }) });
    expect((await lastValueFrom(from(records).pipe(operator, toArray()))).map(({ valid }) => valid)).toEqual(expected);
  };
  const span = fc.integer({ min: 1, max: 12 });
  await fc.assert(fc.asyncProperty(events, span, fc.option(span, { nil: undefined }), law), { seed: 14, numRuns: 100 });
});
