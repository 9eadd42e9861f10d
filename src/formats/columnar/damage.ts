import { messageOf, RowgateError } from '../../data/errors.js';

/** Whatever a decoder throws on bytes that it can't follow, as an error for the user. */
export function asDamage(error: unknown, name: string, format: string): RowgateError {
  if (error instanceof RowgateError) return error;
  return new RowgateError(
    `${name} can't be read as ${format}: ${messageOf(error)}. ` +
      'If it is damaged or cut short, get a complete copy. If it has another format, name that with --input-format.',
    { code: 'INPUT_INVALID', file: name },
  );
}

export async function* reportingDamage<T>(items: AsyncIterable<T>, name: string, format: string): AsyncGenerator<T> {
  try {
    yield* items;
  } catch (error) {
    throw asDamage(error, name, format);
  }
}
