import type { Batch } from '../../data/batch.js';
import { asOwnFault, RowgateError } from '../../data/errors.js';
import { isDatabaseUrl, withoutSecrets } from '../../databases/url.js';
import type { RunSettings } from '../../engine/state/settings.js';
import { batchesOf } from '../../formats/read-batches.js';
import type { Test } from '../../rules/suite.js';
import { TableInputs } from '../inputs/table-inputs.js';
import type { RunOptions } from '../options.js';
import { AcceptedKeys, type AcceptedRecords } from './accepted-keys.js';

type AcceptedOptions = Pick<RunOptions, 'valid' | 'typed' | 'schema' | 'limits' | 'signal'>;

/** The keys of the accepted records in a file, or in a database's tables of the same names. They are yet to be loaded. */
export function acceptedKeysIn(
  place: string,
  tests: readonly Test[],
  options: AcceptedOptions,
  { clock, allowance }: RunSettings,
): AcceptedKeys {
  return new AcceptedKeys(recordsIn(place, tests, options, clock.timezone), allowance);
}

function recordsIn(place: string, tests: readonly Test[], options: AcceptedOptions, timezone: string): AcceptedRecords {
  const tables = new Set(tests.flatMap(({ shape, table }) => (shape.kind === 'duplicate' ? [table] : [])));
  if (isDatabaseUrl(place)) {
    return {
      name: withoutSecrets(place),
      isStandard: true,
      async *batches(table, columns): AsyncGenerator<Batch> {
        const { readTable } = await import('./read-table.js');
        yield* readTable(place, table.name, columns, { ...options, timezone, mayBeAbsent: place === options.valid });
      },
    };
  }
  if (tables.size > 1) {
    throw new RowgateError(
      `Several tables have unique tests (${[...tables].join(', ')}), and ${place} holds the accepted records of one. Choose that table's tests with --select.`,
    );
  }
  const notices: string[] = [];
  return {
    name: place,
    notices,
    isStandard: options.typed === true,
    async *batches(table): AsyncGenerator<Batch> {
      const inputs = new TableInputs(table, [place], { limits: options.limits, signal: options.signal }, timezone);
      try {
        for await (const input of inputs.parts()) {
          yield* batchesOf(input);
          notices.push(...input.notices);
        }
      } catch (error) {
        throw asOwnFault(error);
      } finally {
        await inputs.close();
      }
    },
  };
}
