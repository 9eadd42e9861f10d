import { messageOf, RowgateError } from '../../data/errors.js';

const CAUSES: Readonly<Record<string, string>> = {
  ENOSPC: 'the disk is full. Free some space, or write elsewhere',
  EDQUOT: 'the disk quota is used up. Free some space, or write elsewhere',
  EFBIG: 'the file would pass the size limit. Raise the limit (ulimit -f), or write elsewhere',
  EACCES: 'permission is denied. Check the folder and its owner, or write elsewhere',
  EPERM: 'permission is denied. Check the folder and its owner, or write elsewhere',
  EROFS: 'the file system is read-only. Write elsewhere',
  EISDIR: 'it is a directory. Name a file',
  ENOTDIR: 'part of its path is a file, not a directory. Write elsewhere',
  EEXIST: 'part of its path is a file, not a directory. Write elsewhere',
  ENAMETOOLONG: 'the name is too long for the file system. Shorten it',
  EPIPE: 'its reader has closed the pipe',
};

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Explains a system error, which becomes its `cause`. */
export function writeError(place: string, error: unknown): RowgateError {
  if (error instanceof RowgateError) return error;
  const cause = CAUSES[codeOf(error) ?? ''] ?? messageOf(error);
  return new RowgateError(`Can't write ${place}: ${cause}.`, { code: 'DESTINATION_FAILED', file: place, cause: error });
}

export function writing<T>(place: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw writeError(place, error);
  }
}

export async function writingAsync<T>(place: string, action: () => Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    throw writeError(place, error);
  }
}
