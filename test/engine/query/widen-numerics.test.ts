import { expect, it } from 'vitest';
import { scratch } from '../../support/cli.js';

it('loses no small difference in a cast to a bare numeric, and leaves quoted text alone', () => {
  const { rows } = scratch({
    't.csv': 'drift\n0.0004\n',
    'tests/drift.sql': `select 'x::numeric' as note, drift::numeric(5,1) as rounded from {{ ref('t') }}
      where drift::NUMERIC > 0 and cast(drift as decimal) > 0`,
  }).test(['t.csv', '--rules', '.']);
  expect(rows).toMatchObject([{ INVALID_VALUE: 'x::numeric', ADDITIONAL_ATTRIBUTES: '{"rounded":"0.0"}' }]);
});
