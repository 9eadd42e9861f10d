import type { Room } from '../engine/pull.js';
import type { Validation } from '../engine/state/run.js';
import type { CommandOptions } from './options.js';

/** Follows a run on files, and changes none of its results. */
export interface RunWatcher {
  readonly wantsInvalidRows: boolean;
  /** Called before the first record is read. */
  watch(validation: Validation): void;
  /** Called once the tests are done, before anything is published. */
  finish(validation: Validation, room: Room): Promise<void>;
}

export interface WatchedOptions extends CommandOptions {
  readonly watcher?: RunWatcher | undefined;
}
