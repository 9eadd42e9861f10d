/** Something the user can put right. Its message names the place, the cause and the remedy; the command exits 2. */
export class RowgateError extends Error {
  override readonly name: string = 'RowgateError';
}

/** The run failed after some of its outputs were published, so a retry could double their rows. The command exits 3. */
export class PartlyPublished extends RowgateError {
  constructor(
    readonly outputs: readonly string[],
    cause: unknown,
  ) {
    super(`${messageOf(cause)}\nAlready published: ${outputs.join(', ')}. Check that before you run again.`, { cause });
  }
}

/** One test can't run. It is reported as `error`, and the others go on. */
export class TestError extends Error {
  override readonly name: string = 'TestError';
}

export function messageOf(error: unknown): string {
  if (error instanceof Error) return error.message;
  try {
    return String(error);
  } catch {
    // A caller may throw anything, such as an object with no prototype.
    return 'a value that has no text';
  }
}
