import { isNativeError } from 'node:util/types';

/** A code that starts with `INPUT_` blames whoever sent the data. Any other blames whoever runs rowgate. */
export type ErrorCode =
  | 'INPUT_INVALID'
  | 'INPUT_TOO_LARGE'
  | 'RULES_INVALID'
  | 'OPTIONS_INVALID'
  | 'ENVIRONMENT_FAILED'
  | 'DESTINATION_FAILED'
  | 'PARTLY_PUBLISHED';

/** An error's fields, as plain data. */
export type ErrorFields = Partial<Pick<RowgateError, 'code' | 'table' | 'file' | 'sheet' | 'line'>>;

/** Something the user can put right. Its message names the place, the cause and the remedy; the command exits 2. */
export class RowgateError extends Error {
  override readonly name: string = 'RowgateError';
  /** Stable, unlike the message. Default: `OPTIONS_INVALID`. */
  readonly code: ErrorCode;
  /** The table whose input was being read. */
  declare readonly table?: string | undefined;
  /** The input, the file of rules or the output. */
  declare readonly file?: string | undefined;
  declare readonly sheet?: string | undefined;
  /** Counted from 1. In a sheet, the row. */
  declare readonly line?: number | undefined;

  constructor(message?: string, options: ErrorFields & { readonly cause?: unknown } = {}) {
    super(message, options);
    this.code = 'OPTIONS_INVALID';
    Object.assign(this, fieldsOf(options));
  }
}

/** Those that are set, for another error to take over. */
export function fieldsOf({ code, table, file, sheet, line }: ErrorFields): ErrorFields {
  const fields = Object.entries({ code, table, file, sheet, line });
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}

export function blamesSender({ code }: RowgateError): boolean {
  return code.startsWith('INPUT_');
}

/** For a file that the caller keeps, such as a parent table: its damage is no fault of the sender. */
export function asOwnFault(error: unknown): unknown {
  if (!(error instanceof RowgateError && blamesSender(error))) return error;
  return new RowgateError(error.message, { ...fieldsOf(error), code: 'ENVIRONMENT_FAILED', cause: error });
}

/** The run failed after some of its outputs were published, so a retry could double their rows. The command exits 3. */
export class PartlyPublished extends RowgateError {
  constructor(
    readonly outputs: readonly string[],
    cause: unknown,
  ) {
    super(`${messageOf(cause)}\nAlready published: ${outputs.join(', ')}. Check that before you run again.`, {
      code: 'PARTLY_PUBLISHED',
      cause,
    });
  }
}

/** One test can't run. It is reported as `error`, and the others go on. */
export class TestError extends Error {
  override readonly name: string = 'TestError';
}

export function messageOf(error: unknown): string {
  // Under Jest, the errors of Node's own modules belong to another realm.
  if (error instanceof Error || isNativeError(error)) return error.message;
  try {
    return String(error);
  } catch {
    // A caller may throw anything, such as an object with no prototype.
    return 'a value that has no text';
  }
}
