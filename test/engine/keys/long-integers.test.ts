import { expect, test } from 'vitest';
import { runTests } from '../../../src/index.js';
import { scratch } from '../../support/cli.js';
import { rulesFor } from '../../support/rules.js';

test.each([undefined, 64])(
  'integers too long for a double are equal by value, in blocks of %s bytes',
  async (blockSize) => {
    const ids = Array.from(
      { length: 300 },
      (_, place) => (1700000000000000000n + BigInt(place)) * (place % 2 ? -1n : 1n),
    );
    const repeats = [`+${ids[0]}`, `00${ids[2]}`, ` ${ids[1]}`, `${ids[4]}.0`, ids[3]];
    const tooLarge = ['9223372036854775808', '9223372036854775808'];
    const folder = scratch({
      'rowgate.yml': rulesFor({ id: { data_type: 'bigint', data_tests: ['unique'] } }),
      't.csv': ['id', ...ids, ...repeats, ...tooLarge, ''].join('\n'),
    });
    const { summary } = await runTests({
      rules: folder.path('rowgate.yml'),
      inputs: [folder.path('t.csv')],
      blockSize,
      threads: 1,
    });
    const failures = Object.fromEntries(summary.results.map(({ name, failures }) => [name, failures]));
    expect(failures).toMatchObject({ unique_t_id: repeats.length });
  },
);
