import { dirname } from 'node:path';
import { PartlyPublished } from '../data/errors.js';
import { AtomicFile, publishFiles } from './files/atomic-file.js';
import { withLock } from './files/lock.js';

export interface FileChanges {
  readonly files: readonly AtomicFile[];
  /** Deleted once the files are in place. */
  readonly obsolete?: readonly string[];
}

export interface WaitingFiles {
  /** The path whose lock is held from `changes` until they are published. */
  readonly lock?: string;
  changes(): FileChanges | Promise<FileChanges>;
  abort(): unknown;
}

/** A database transaction. Unlike a renamed file, it can't be undone once it is committed. */
export interface WaitingTransaction {
  /** For messages, such as "the export". */
  readonly name: string;
  commit(): unknown;
  abort(): unknown;
}

/** An `AtomicFile` whose `commit` only hands it to its publication. */
export type WaitingFile = Pick<AtomicFile, 'write' | 'commit' | 'abort'>;

/** A run's outputs, which wait here once they are complete, and are published together at its very end. */
export class Publication {
  private readonly opened: AtomicFile[] = [];
  /** Preparing a folder lists it, so that is done once however many files go there. */
  private readonly folders = new Set<string>();
  private readonly files: WaitingFiles[] = [];
  private readonly transactions: WaitingTransaction[] = [];
  private readonly published: string[] = [];

  private constructor() {}

  /** Publishes the outputs of `run` if it resolves. Any rejection but a `PartlyPublished` means that none was. */
  static async after<T>(run: (publication: Publication) => Promise<T> | T, signal?: AbortSignal): Promise<T> {
    const publication = new Publication();
    const { opened, files, transactions, published } = publication;
    try {
      const result = await run(publication);
      await publication.publish(signal);
      return result;
    } catch (error) {
      await Promise.allSettled([...transactions, ...files].map(async (output) => output.abort()));
      if (error instanceof PartlyPublished) throw new PartlyPublished([...published, ...error.outputs], error.cause);
      throw published.length > 0 ? new PartlyPublished(published, error) : error;
    } finally {
      for (const file of opened) file.abort();
    }
  }

  /** A path that can't be written is refused now. */
  openFile(path: string): WaitingFile {
    const file = new AtomicFile(path, { prepared: this.folders.has(dirname(path)) });
    this.folders.add(dirname(path));
    this.opened.push(file);
    let isComplete = false;
    return {
      write: (data) => file.write(data),
      commit: async () => {
        isComplete = true;
        this.add({ changes: () => ({ files: [file] }), abort: () => file.abort() });
      },
      abort: () => void (isComplete || file.abort()),
    };
  }

  add(output: WaitingFiles | WaitingTransaction): void {
    if ('changes' in output) this.files.push(output);
    else this.transactions.push(output);
  }

  /** Records an output that is already visible, because its destination has no transactions. */
  notePublished(name: string): void {
    this.published.push(name);
  }

  /** The steps that can run out of space come first, then the transactions, and last the renames, which seldom fail. */
  private publish(signal: AbortSignal | undefined): Promise<void> {
    const publish = async (confirmLock?: () => void): Promise<void> => {
      const changes: FileChanges[] = [];
      for (const output of this.files) changes.push(await output.changes());
      const confirm = async (): Promise<void> => {
        signal?.throwIfAborted();
        await this.commitTransactions();
        confirmLock?.();
      };
      await publishFiles(
        changes.flatMap(({ files }) => files),
        { obsolete: changes.flatMap(({ obsolete = [] }) => obsolete), confirm },
      );
    };
    // Only the export takes a lock.
    const lock = this.files.find((output) => output.lock !== undefined)?.lock;
    return lock === undefined ? publish() : withLock(lock, publish);
  }

  private async commitTransactions(): Promise<void> {
    for (let first = this.transactions[0]; first; first = this.transactions[0]) {
      await first.commit();
      this.transactions.shift();
      this.published.push(first.name);
    }
  }
}

/** Publishes an output with the rest of its run, or now if it is on its own. */
export async function publish(
  output: WaitingFiles | WaitingTransaction,
  publication: Publication | undefined,
): Promise<void> {
  if (publication) publication.add(output);
  else await Publication.after((own) => own.add(output));
}
