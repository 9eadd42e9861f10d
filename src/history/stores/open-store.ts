import { RowgateError } from '../../data/errors.js';
import { isDatabaseUrl } from '../../databases/url.js';
import { DirectoryHistory } from './directory.js';
import type { HistoryStore } from './history-store.js';

/** @param schema In a database, it holds the table. */
export async function openHistoryStore(place: string, schema: string | undefined): Promise<HistoryStore> {
  if (place === '' || place === '-') throw new RowgateError('--history needs a directory or a database URL.');
  return isDatabaseUrl(place)
    ? new (await import('./database.js')).DatabaseHistory(place, schema)
    : new DirectoryHistory(place);
}
