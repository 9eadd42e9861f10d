import {
  chmodSync,
  closeSync,
  constants,
  existsSync,
  fsync,
  linkSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { PartlyPublished } from '../../data/errors.js';
import { refuseUrlAsPath } from '../../databases/url.js';
import { prepareFolder, removeWorkingFile, workingName } from './working-files.js';
import { writing, writingAsync } from './write-error.js';

const EARLY_FLUSH_BYTES = 2 ** 23;

/**
 * A file that appears whole or not at all: it is written beside its place, flushed to disk, and renamed.
 * It holds no descriptor between writes, so any number can be open; give it large pieces.
 */
export class AtomicFile {
  /** Where it will appear, with a symbolic link followed so that the link stays one. */
  readonly target: string;
  readonly temporary: string;
  private unflushed = 0;
  private flushing: Promise<void> = Promise.resolve();

  /** @param prepared The caller has already called `prepareFolder`. */
  constructor(
    readonly path: string,
    { prepared = false } = {},
  ) {
    refuseUrlAsPath(path, 'Name a file to write.');
    this.target = writing(path, () => (existsSync(path) ? realpathSync(path) : resolve(path)));
    this.temporary = join(dirname(this.target), workingName('tmp'));
    writing(path, () => {
      if (!prepared) prepareFolder(dirname(this.target));
      const earlier = statSync(this.target, { throwIfNoEntry: false });
      if (earlier?.isDirectory()) throw Object.assign(new Error(), { code: 'EISDIR' });
      if (earlier && !earlier.isFile()) throw new Error('it is not a regular file');
      closeSync(openSync(this.temporary, 'wx'));
      if (earlier) chmodSync(this.temporary, (earlier.mode & 0o777) | 0o200);
    });
  }

  write(data: Uint8Array | string): undefined {
    if (data.length === 0) return;
    writing(this.path, () => {
      // Never created here: if it has been removed, a new one would lack the earlier rows.
      const descriptor = openSync(this.temporary, constants.O_WRONLY | constants.O_APPEND);
      try {
        writeFileSync(descriptor, data);
      } finally {
        closeSync(descriptor);
      }
    });
    this.unflushed += data.length;
    if (this.unflushed < EARLY_FLUSH_BYTES) return;
    // Flushes in the background, so that the commit has little left to wait for. A failure is reported by `flush`.
    this.unflushed = 0;
    this.flushing = this.flush();
    this.flushing.catch(() => {});
  }

  flush(): Promise<void> {
    return this.flushing.then(() => writingAsync(this.path, () => flush(this.temporary, 'r+')));
  }

  commit(): Promise<void> {
    return publishFiles([this]);
  }

  abort(): void {
    removeWorkingFile(this.temporary);
  }
}

interface PublishOptions {
  /** Deleted once the files are in place. */
  readonly obsolete?: readonly string[];
  /** Called just before the files are renamed. It cancels the publishing by throwing. */
  readonly confirm?: () => unknown;
}

/** Publishes all the files or none. Whatever can run out of space is done before the first one is renamed. */
export async function publishFiles(
  files: readonly AtomicFile[],
  { obsolete = [], confirm }: PublishOptions = {},
): Promise<void> {
  try {
    for (const file of files) await file.flush();
    await confirm?.();
    applyAll([...files, ...obsolete.filter((path) => existsSync(path)).map((path) => ({ path, target: path }))]);
  } catch (error) {
    for (const file of files) file.abort();
    throw error;
  }
  // Not every system can flush a folder.
  for (const folder of new Set(files.map(({ target }) => dirname(target)))) await flush(folder, 'r').catch(() => {});
}

/** `temporary` takes the place of `target`. Without one, `target` is deleted. */
interface Change {
  readonly path: string;
  readonly target: string;
  readonly temporary?: string;
}

/** If one change fails, those before it are taken back. */
function applyAll(changes: readonly Change[]): void {
  const backups = changes.map(({ target }, place) => (place < changes.length - 1 ? backUp(target) : undefined));
  let applied = 0;
  try {
    for (const { path, target, temporary } of changes) {
      writing(path, () => (temporary ? renameSync(temporary, target) : rmSync(target, { force: true })));
      applied++;
    }
  } catch (error) {
    const left = changes.slice(0, applied).filter(({ target }, place) => !restore(target, backups[place]));
    throw left.length === 0
      ? error
      : new PartlyPublished(
          left.map(({ path }) => path),
          error,
        );
  } finally {
    for (const backup of backups) if (backup) removeWorkingFile(backup);
  }
}

/** Makes a hard link to the file, if it exists, so that it can be restored after it is replaced. */
function backUp(target: string): string | undefined {
  if (!existsSync(target)) return undefined;
  const backup = join(dirname(target), workingName('old'));
  try {
    linkSync(target, backup);
  } catch {
    // Not every file system has links. That matters only if a later change fails, and `restore` then says so.
  }
  return backup;
}

function restore(target: string, backup: string | undefined): boolean {
  try {
    if (backup) renameSync(backup, target);
    else rmSync(target);
    return true;
  } catch {
    return false;
  }
}

/** Without node:fs/promises, which would take longer to load than a small file takes to flush. */
async function flush(path: string, flags: string): Promise<void> {
  const descriptor = openSync(path, flags);
  await promisify(fsync)(descriptor).finally(() => closeSync(descriptor));
}
