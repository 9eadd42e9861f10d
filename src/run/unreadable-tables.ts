import { blamesSender, fieldsOf, RowgateError } from '../data/errors.js';
import { isStream } from '../export/files/output.js';
import type { CommandOptions, RunOutcome } from './options.js';

/** Some part of each of these tables could not be read to its end. */
export class UnreadableTables extends RowgateError {
  /**
   * @param reasons By table.
   * @param canLeaveOut Some test does without them, and the other inputs can be read again.
   */
  constructor(
    readonly reasons: ReadonlyMap<string, RowgateError>,
    readonly canLeaveOut: boolean,
  ) {
    // The sender is blamed only if nothing else went wrong.
    const entries = [...reasons];
    const [table, first] = entries.find(([, error]) => !blamesSender(error)) ?? entries[0]!;
    super(entries.map(([, { message }]) => message).join('\n'), { ...fieldsOf(first), table, cause: first.cause });
  }
}

/**
 * Starts the run again without any table that proves unreadable, so that the tests which need it are `error` and the
 * others report. Going on instead would publish what was found before the damage showed, which may be garbled, and
 * depends on the size of the blocks.
 */
export async function leavingOutUnreadable(
  options: CommandOptions,
  run: (options: CommandOptions) => Promise<RunOutcome>,
): Promise<RunOutcome> {
  for (let given = options; ; ) {
    try {
      return await run(given);
    } catch (error) {
      if (!(error instanceof UnreadableTables)) throw error;
      const unreadable = new Map([...(given.unreadable ?? []), ...error.reasons]);
      if (!error.canLeaveOut || !canStartAgain(options)) throw new UnreadableTables(unreadable, false);
      given = { ...options, unreadable, earlyWorker: undefined };
    }
  }
}

/** A gate must put every record on one side, and a stream can't take back its rows. A reference may be a generator. */
function canStartAgain({ valid, invalid, accepted, references, export: destination }: CommandOptions): boolean {
  if ((valid ?? invalid ?? accepted ?? references) !== undefined) return false;
  return destination === undefined || (typeof destination === 'string' && !isStream(destination));
}
