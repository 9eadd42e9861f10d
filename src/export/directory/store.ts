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
import { mergeColumns } from '../stored-columns.js';
import { VIEW_EXTENSION, viewText } from '../view-file.js';
import { addRows } from './add-rows.js';

/** One limit for all the tables together, so that memory does not grow with their number. */
const BUFFER_CHARACTERS = 2 ** 20;
const EXTENSIONS = { table: '.csv', view: VIEW_EXTENSION };

interface Entry {
  readonly file: AtomicFile;
  readonly location: StoredFailures;
  /** The view that this table replaces, or the reverse. */
  readonly counterpart: string;
  /** For a table: its columns, and the size of their header, which starts `file`. */
  header?: { readonly names: readonly string[]; readonly bytes: number };
  unwritten: string[];
}

/** Stored failures as `<schema>/<alias>.csv` and `<schema>/<alias>.view.json`. */
export class DirectoryStore implements Store {
  readonly holdsViews = true;
  private readonly entries = new Set<Entry>();
  private readonly folders = new Set<string>();
  /** By path, the columns of the tables that earlier windows have committed. */
  private readonly committed = new Map<string, readonly string[]>();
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
    const existing = this.committed.get(entry.file.path) ?? [];
    const given = columns.map(({ name }) => name);
    const { added, arrange } = mergeColumns(existing, given);
    const names = [...existing, ...added.map((place) => given[place]!)];
    const header = csvLine(names, this.escapeFormulas);
    entry.header = { names, bytes: Buffer.byteLength(header) };
    this.buffer(entry, header);
    const write = (rows: readonly TextRow[]): void => {
      if (!this.entries.has(entry)) return;
      for (const row of rows) this.buffer(entry, csvLine(arrange(row), this.escapeFormulas));
    };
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

  whenReady(): undefined {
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

  async commitWindow(): Promise<void> {
    this.flush();
    for (const entry of [...this.entries]) {
      const { file, header } = entry;
      const existing = this.committed.get(file.path);
      if (header) this.committed.set(file.path, header.names);
      // If the file was moved or deleted since the last window, this window's file is published in its place.
      if (!header || !existing || !existsSync(file.target)) continue;
      await addRows(file, {
        headerBytes: header.bytes,
        existingHeader: Buffer.from(csvLine(existing, this.escapeFormulas)),
        addedColumns: header.names.length - existing.length,
      });
      file.abort();
      this.entries.delete(entry);
    }
    await this.commit();
    this.entries.clear();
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
