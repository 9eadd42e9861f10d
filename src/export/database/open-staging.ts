import { type Database, isLoadable } from '../../databases/database.js';
import { openWriteSession, type Staging, TemporaryStaging } from './staging.js';
import { StatementStaging } from './statement-staging.js';

/** Connects, and stages in the best way that the database has. */
export async function openStaging(connect: () => Promise<Database>): Promise<Staging> {
  const database = await connect();
  return isLoadable(database)
    ? new TemporaryStaging(openWriteSession(database, connect))
    : new StatementStaging(database, connect);
}
