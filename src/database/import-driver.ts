import { messageOf, RowgateError } from '../data/errors.js';

/** Drivers are optional dependencies, so one may be absent. */
export async function importDriver<T>(engine: string, packages: string, load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (error) {
    const cause = messageOf(error).split('\n')[0];
    throw new RowgateError(`The ${engine} driver can't be loaded (${cause}). Install it: npm install ${packages}`);
  }
}
