import { existsSync, mkdirSync, readdirSync, readlinkSync, rmSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { randomTag, shortHash } from './short-hash.js';
import { codeOf } from './write-error.js';

const WORKING_FILE = /^\.rowgate-([\da-f]{8})-(\d+)-[\da-f]{8}\./;
/** There is no way to ask whether another machine's run is alive, so its files are removed once they are this old. */
const FOREIGN_FILE_AGE_MS = 7 * 24 * 3600 * 1000;

let machineTag: string | undefined;

/** Identifies the host and the PID namespace, since containers can share a host name. */
function machine(): string {
  const namespace = '/proc/self/ns/pid';
  machineTag ??= shortHash(hostname() + (existsSync(namespace) ? readlinkSync(namespace) : ''));
  return machineTag;
}

/** A hidden name that says which process owns the file, so that a later run can clear up after one that was killed. */
export function workingName(extension: string): string {
  return `.rowgate-${machine()}-${process.pid}-${randomTag()}.${extension}`;
}

/** Ignores errors: a leftover file must not fail a run that has published. A later run removes it. */
export function removeWorkingFile(path: string): void {
  try {
    rmSync(path, { force: true });
  } catch {}
}

/** Whether the owner of a working file is known to have ended. */
export function isOrphan(name: string): boolean {
  const [, owner, pid] = WORKING_FILE.exec(name) ?? [];
  if (owner !== machine()) return false;
  try {
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

export function idleMilliseconds(path: string): number {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? Date.now() - stats.mtimeMs : 0;
}

/** Makes the folder, and removes what dead runs left in it. */
export function prepareFolder(folder: string): void {
  makeFolder(folder);
  try {
    for (const name of readdirSync(folder)) {
      const owner = WORKING_FILE.exec(name)?.[1];
      if (owner === undefined) continue;
      const path = join(folder, name);
      const dead = owner === machine() ? isOrphan(name) : idleMilliseconds(path) > FOREIGN_FILE_AGE_MS;
      if (dead) rmSync(path, { force: true });
    }
  } catch {
    // Another user's leftovers, or a folder that can be written but not listed, are no reason to stop.
  }
}

/** Node's recursive `mkdir` never returns where a folder can't be made although its parent exists, as under /proc. */
function makeFolder(folder: string): void {
  if (existsSync(folder)) return;
  makeFolder(dirname(folder));
  try {
    mkdirSync(folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
  }
}
