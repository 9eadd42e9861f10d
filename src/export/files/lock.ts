import { readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { RowgateError } from '../../data/errors.js';
import { shortHash } from './short-hash.js';
import { idleMilliseconds, isOrphan, removeWorkingFile, workingName } from './working-files.js';
import { writing } from './write-error.js';

const HEARTBEAT_MS = 2000;
const SILENCE_MS = 60_000;

/**
 * Runs `action` while no other run holds the lock on `path`. Each run creates a ticket file of its own, and removes it
 * and retries if it sees another's. A dead run's ticket can therefore be deleted with no risk of deleting a live one.
 * `action` calls `confirm` before it publishes, in case it was paused for so long that another run deleted its ticket.
 */
export async function withLock(path: string, action: (confirm: () => void) => Promise<void>): Promise<void> {
  const extension = `${shortHash(basename(path))}.lock`;
  const ticket = join(dirname(path), workingName(extension));
  while (!writing(path, () => tryToLock(ticket, extension))) await sleep(10 + Math.random() * 60);
  const heartbeat = setInterval(() => touch(ticket), HEARTBEAT_MS);
  try {
    await action(() => {
      if (!touch(ticket))
        throw new RowgateError(`Can't write ${path}: another run took over its lock. Run again.`, {
          code: 'DESTINATION_FAILED',
          file: path,
        });
    });
  } finally {
    clearInterval(heartbeat);
    removeWorkingFile(ticket);
  }
}

function tryToLock(ticket: string, extension: string): boolean {
  const folder = dirname(ticket);
  writeFileSync(ticket, '');
  const rivals = readdirSync(folder)
    .filter((name) => name.endsWith(extension) && name !== basename(ticket))
    .map((name) => join(folder, name));
  if (rivals.length === 0) return true;
  rmSync(ticket, { force: true });
  for (const rival of rivals) {
    const dead = isOrphan(basename(rival)) || idleMilliseconds(rival) > SILENCE_MS;
    if (dead) rmSync(rival, { force: true });
  }
  return false;
}

function touch(ticket: string): boolean {
  try {
    utimesSync(ticket, new Date(), new Date());
    return true;
  } catch {
    return false;
  }
}
