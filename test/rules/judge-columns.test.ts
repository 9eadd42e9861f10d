import { expect, it } from 'vitest';
import { INTEGER, TEXT } from '../../src/data/data-type.js';
import { judgeColumns } from '../../src/rules/judge-columns.js';

const table = [
  { name: 'id', type: INTEGER },
  { name: 'First Name', type: TEXT },
  { name: 'town', type: TEXT },
];

it.each([
  [{ kind: 'count', min: 3, max: 3 }, []],
  [{ kind: 'count', min: 4 }, ['The number of columns, 3, is fewer than 4.']],
  [{ kind: 'count', max: 2 }, ['The number of columns, 3, is more than 2.']],
  [{ kind: 'position', name: 'first_name', position: 2 }, []],
  [{ kind: 'position', name: 'town', position: 1 }, ['town is column 3, not 1.']],
  [{ kind: 'position', name: 'towns' }, ['There is no column towns; the nearest is town.']],
  [{ kind: 'contains', names: ['ID', 'postcode'] }, ['There is no column postcode.']],
  [{ kind: 'excludes', names: ['ID', 'postcode'] }, ['The column id is not expected.']],
  [
    { kind: 'set', names: ['town', 'id', 'postcode'] },
    ['There is no column postcode.', 'The column First Name is not expected.'],
  ],
  [{ kind: 'list', names: ['id', 'first_name', 'TOWN'] }, []],
  [
    { kind: 'list', names: ['id', 'first_name', 'city'] },
    ['town is not expected as column 3.', 'Column 3 is not city.'],
  ],
  [{ kind: 'type', name: 'id', types: ['date', 'BIGINT'] }, []],
  [{ kind: 'type', name: 'town', types: ['date', 'int'] }, ['The type of town is text, not date or int.']],
])('judges %j', (expects, explanations) => {
  const { columns, failures } = judgeColumns({ kind: 'columns', expects }, table);
  expect(failures.map(({ explanation }) => explanation)).toEqual(explanations);
  for (const { row } of failures) expect(row).toHaveLength(columns.length);
});
