import type { Batch } from '../data/batch.js';
import { RowgateError } from '../data/errors.js';
import type { RunSettings } from '../engine/state/settings.js';
import type { Table, Test } from '../rules/suite.js';
import { AcceptedKeys } from '../run/accepted/accepted-keys.js';
import { acceptedKeysIn } from '../run/accepted/accepted-records.js';
import { batchesOf, collect, isCollection, isIterable, listOf } from '../run/references/snapshots.js';
import type { StreamOptions } from './options.js';

/** Each subscription reads the accepted records anew, except from a generator, which can be read only once. */
export function acceptedFactory(
  { accepted, schema }: Pick<StreamOptions, 'accepted' | 'schema'>,
  tests: readonly Test[],
  settings: RunSettings,
): () => AcceptedKeys | undefined {
  if (accepted === undefined) return () => undefined;
  if (typeof accepted === 'string') return () => acceptedKeysIn(accepted, tests, { schema }, settings);
  if (!isIterable(accepted) && !(Symbol.asyncIterator in Object(accepted)))
    throw new RowgateError("The option 'accepted' must be a path, a database's URL, or an iterable of records.");
  const read = (): unknown[] | Promise<unknown[]> => (isIterable(accepted) ? listOf(accepted) : collect(accepted));
  let once: ReturnType<typeof read> | undefined;
  async function* batches(table: Table): AsyncGenerator<Batch> {
    if (!isCollection(accepted)) once ??= read();
    yield* batchesOf(await (once ?? read()), { table, settings });
  }
  return () => new AcceptedKeys({ name: "the option 'accepted'", isStandard: false, batches }, settings.allowance);
}
