import { ADVISORY_LOCK } from '../../write/database/session.js';
import type { Source } from '../source.js';

/**
 * Waits until no other run is creating, dropping or deleting in PostgreSQL, and keeps them waiting until this one ends.
 * It comes before the snapshot, which would otherwise miss what they wrote.
 */
export async function takeWritersTurn(source: Source): Promise<void> {
  if (source.engine === 'postgres') await source.execute(`SELECT pg_advisory_lock(${ADVISORY_LOCK})`);
}
