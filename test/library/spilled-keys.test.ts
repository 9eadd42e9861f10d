import { from, lastValueFrom, toArray } from 'rxjs';
import { afterEach, expect, it, vi } from 'vitest';
import { Scratch } from '../../src/engine/spill/scratch.js';
import { defineRules, recordChecker, relationships, unique, validate } from '../../src/index.js';

const PARENTS = 20_000;
const TINY = 2 ** 20;
const rules = defineRules({ table: 't', tests: [relationships('parent', { to: 'p', field: 'id' }), unique('id')] });
const children = Array.from({ length: 3000 }, (_, row) => ({ id: row % 2999, parent: `p${row * 7}` }));
const orphans = children.filter((_, row) => row * 7 >= PARENTS).map(({ parent }) => parent);

/** It reuses its object, as a cursor may. */
function* parents() {
  const record = {};
  for (let id = 0; id < PARENTS; id++) yield Object.assign(record, { id: `p${id}` });
}

const REFERENCES = {
  'an array': () => Array.from(parents(), ({ id }) => id),
  'a generator': parents,
  'an async generator': async function* () {
    yield* parents();
  },
};

afterEach(() => vi.restoreAllMocks());

it.each(Object.keys(REFERENCES))('spills the keys of %s, and has them for each subscription', async (kind) => {
  const files = vi.spyOn(Scratch.prototype, 'createFile');
  const check = validate(rules, { references: { p: REFERENCES[kind]() }, maxMemory: TINY });
  for (const _ of [1, 2]) {
    const rows = await lastValueFrom(from(children).pipe(check, toArray()));
    expect(rows.map((row) => row.INVALID_VALUE).sort()).toEqual(['0', '0', ...orphans]);
  }
  expect(files).toHaveBeenCalled();
});

it('looks up spilled keys for one record', () => {
  const check = recordChecker(rules, { references: { p: parents() }, exclude: 'test_name:unique', maxMemory: TINY });
  expect(children.filter((child) => !check(child).valid).map(({ parent }) => parent)).toEqual(orphans);
});
