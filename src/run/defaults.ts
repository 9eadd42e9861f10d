import { randomUUID } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { RowgateError } from '../data/errors.js';
import type { RunIdentity } from '../data/invalid-row.js';
import { parseOffset } from '../data/time-zone.js';
import type { RunSettings } from '../engine/state/settings.js';
import type { Clock } from '../expression/tree.js';
import type { Suite } from '../rules/suite.js';
import type { RunOptions } from './options.js';

const MB = 2 ** 20;
const DEFAULT_MEMORY = 512 * MB;
/** What Node and a thread's buffers take before any key is held. */
const MAIN_THREAD_BYTES = 110 * MB;
const WORKER_BYTES = 50 * MB;
/**
 * The share of the memory that keys may take. The rest is for hash tables being resolved, and for uncollected garbage.
 */
const KEYED_SHARE = 0.6;

export function newIdentity(suite: Suite): RunIdentity {
  return { processingId: randomUUID(), startedAt: new Date(), configurationId: suite.name };
}

export function clockOf({ startedAt }: RunIdentity, timezone: string | undefined): Clock {
  return { now: startedAt.getTime(), timezone: timezone === undefined ? localZone() : knownZone(timezone) };
}

/** Intl is slow to start, and a zone that is at UTC in both January and July needs nothing from it. */
function localZone(): string {
  const year = new Date().getFullYear();
  const isUtc = [1970, year].every((each) => [0, 6].every((month) => new Date(each, month).getTimezoneOffset() === 0));
  return isUtc ? 'UTC' : new Intl.DateTimeFormat().resolvedOptions().timeZone;
}

function knownZone(timezone: string): string {
  try {
    if (timezone !== 'UTC' && parseOffset(timezone) === undefined)
      new Intl.DateTimeFormat('en', { timeZone: timezone });
    return timezone;
  } catch {
    throw new RowgateError(`'${timezone}' is not a time zone. Use a name such as Europe/Prague or UTC.`);
  }
}

/** The threads to use, and the bytes that are left for keyed state. */
function divideMemory(options: RunOptions): { threads: number; keyed: number } {
  const memory = options.maxMemory ?? DEFAULT_MEMORY;
  // Workers may take up to half of the memory.
  const threads = options.threads ?? Math.min(availableParallelism(), 1 + Math.floor(memory / 2 / WORKER_BYTES));
  const free = memory - MAIN_THREAD_BYTES - (threads - 1) * WORKER_BYTES;
  return { threads, keyed: Math.max(free * KEYED_SHARE, memory / 16) };
}

/** A baseline gets half of the memory for keyed state. */
export function baselineMemory(options: RunOptions): number {
  return divideMemory(options).keyed / 2;
}

function freesRejectedKeys({ rejectedKeys = 'taken' }: RunOptions): boolean {
  if (rejectedKeys === 'taken' || rejectedKeys === 'free') return rejectedKeys === 'free';
  throw new RowgateError("The option 'rejectedKeys' must be 'taken' or 'free'.");
}

/** Adds what a dbt project's `flags` ask for, unless the options say otherwise. */
export function withProjectFlags<T extends Pick<RunOptions, 'warnError'>>(options: T, { graph }: Suite): T {
  return { ...options, warnError: options.warnError ?? graph?.warnError };
}

export function settingsOf(options: RunOptions, identity: RunIdentity): RunSettings {
  const { threads, keyed } = divideMemory(options);
  return {
    identity,
    clock: clockOf(identity, options.timezone),
    warnError: options.warnError ?? false,
    skipUnrunnable: options.skipUnrunnable ?? false,
    eager: false,
    freesRejectedKeys: freesRejectedKeys(options),
    wantsInvalidRows: options.export !== undefined,
    attributes: options.attributes ?? [],
    allowance: keyed - (options.baseline === undefined ? 0 : baselineMemory(options)),
    threads,
    maskKey: options.maskKey ?? randomUUID(),
    builders: {},
  };
}
