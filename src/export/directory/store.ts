import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { NamedType } from '../../data/data-type.js';
import { RowgateError } from '../../data/errors.js';
import type { TextRow } from '../../data/value.js';
import { csvLine } from '../../formats/csv/csv-text.js';
import type { StoredFailures } from '../../verdict/summary.js';
import type { Store, StoredTable, StoreTarget } from '../destination.js';
import { AtomicFile } from '../files/atomic-file.js';
import { safeName } from '../files/safe-name.js';
import { prepareFolder } from '../files/working-files.js';
import { writing } from '../files/write-error.js';
import { type FileChanges, type Publication, publish } from '../publication.js';
import { VIEW_EXTENSION, viewText } from '../view-file.js';

/** Shared by all the tables, so that their number does not matter. */
const BUFFER_CHARACTERS = 2 ** 20;
const EXTENSIONS = { table: '.csv', view: VIEW_EXTENSION };

interface Entry {
  readonly file: AtomicFile;
  readonly location: StoredFailures;
  /** The view that this table replaces, or the reverse. */
  readonly counterpart: string;
  unwritten: string[];
}

/** Stored failures as `<schema>/<alias>.csv` and `<schema>/<alias>.view.json`. */
export class DirectoryStore implements Store {
  readonly holdsViews = true;
  private readonly entries = new Set<Entry>();
  private readonly folders = new Set<string>();
  private buffered = 0;

  constructor(
    private readonly root: string,
    private readonly escapeFormulas: boolean,
  ) {
    if (root === '-' || (existsSync(root) && !statSync(root).isDirectory())) {
      throw new RowgateError(`Can't store failures in ${root}. --store takes a directory or a database URL.`);
    }
  }

  table(target: StoreTarget, columns: readonly NamedType[]): StoredTable {
    const entry = this.add(target, 'table');
    const write = (rows: readonly TextRow[]): void => {
      if (this.entries.has(entry)) for (const row of rows) this.buffer(entry, csvLine(row, this.escapeFormulas));
    };
    write([columns.map(({ name }) => name)]);
    const discard = (): void => {
      if (this.entries.delete(entry)) entry.file.abort();
    };
    return { location: entry.location, write, discard };
  }

  view(target: StoreTarget, definition: unknown): StoredFailures {
    const entry = this.add(target, 'view');
    this.buffer(entry, viewText(definition));
    return entry.location;
  }

  room(): undefined {
    return undefined;
  }

  async commit(publication?: Publication): Promise<void> {
    const changes = (): FileChanges => {
      this.flush();
      const entries = [...this.entries];
      return { files: entries.map(({ file }) => file), obsolete: entries.map(({ counterpart }) => counterpart) };
    };
    await publish({ changes, abort: () => this.abort() }, publication);
  }

  async abort(): Promise<void> {
    for (const { file } of this.entries) file.abort();
    this.entries.clear();
  }

  private add({ schema, table }: StoreTarget, kind: StoredFailures['kind']): Entry {
    const folder = join(this.root, safeName(schema));
    const stem = join(folder, safeName(table));
    if (!this.folders.has(folder)) writing(folder, () => prepareFolder(folder));
    this.folders.add(folder);
    const path = stem + EXTENSIONS[kind];
    const entry = {
      file: new AtomicFile(path, { prepared: true }),
      location: { kind, schema, table, path },
      counterpart: stem + EXTENSIONS[kind === 'table' ? 'view' : 'table'],
      unwritten: [],
    };
    this.entries.add(entry);
    return entry;
  }

  private buffer(entry: Entry, text: string): void {
    entry.unwritten.push(text);
    this.buffered += text.length;
    if (this.buffered >= BUFFER_CHARACTERS) this.flush();
  }

  private flush(): void {
    for (const entry of this.entries) {
      entry.file.write(entry.unwritten.join(''));
      entry.unwritten = [];
    }
    this.buffered = 0;
  }
}
