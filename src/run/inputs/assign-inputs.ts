import { existsSync } from 'node:fs';
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { matchColumn } from '../../data/column-names.js';
import { RowgateError } from '../../data/errors.js';
import { addTo } from '../../data/groups.js';
import { nearest } from '../../data/suggest.js';
import { formatOfPath, stemOf } from '../../formats/registry.js';
import { isTypeCheckPlaceholder, withoutPlaceholders } from '../../rules/built-in-checks.js';
import { type Suite, type Test, tablesReadBy } from '../../rules/suite.js';
import { entriesIn, expandGlobs, fileOf, isGlob, isZip, pathsInZip, statOf } from './find-files.js';
import { holdsData } from './holds-data.js';
import { folderNameOf, hasPartName, partitionOf } from './partition-folders.js';
import { TableLogs } from './table-logs.js';

export const STANDARD_INPUT = '-';
/** `TABLE=PATH` */
export const NAMED_INPUT = /^([^=/\\]+)=(.+)$/s;
const MOST_LISTED = 12;
export const NO_INPUT = 'There is no input. Name a file or a directory, or pipe the data in.';

export interface Assignment {
  /** Each table's parts, in order. */
  readonly parts: ReadonlyMap<string, readonly string[]>;
  /** The tests to run. The others are about tables for which no file was named. */
  readonly tests: readonly Test[];
  /** By table: why its tests can't run. Some of its data would go untested, so none of it is read. */
  readonly problems: ReadonlyMap<string, string>;
  readonly notices: readonly string[];
}

/** Decides which table each input belongs to. */
export async function assignInputs(
  suite: Suite,
  tests: readonly Test[],
  inputs: readonly string[],
  hasStdin: boolean,
  unreadable: ReadonlyMap<string, RowgateError> = new Map(),
): Promise<Assignment> {
  const tables = new Tables(suite, withoutPlaceholders(tests));
  await tables.expandFiles();
  const hasGlobs = [...tables.globbed.values()].some((paths) => paths.length > 0);
  const givens = inputs.length > 0 || !hasStdin ? inputs : [STANDARD_INPUT];
  if (givens.length === 0 && !hasGlobs) {
    throw new RowgateError(NO_INPUT);
  }
  let everyTable = givens.length === 0;
  for (const given of givens) {
    const named = tables.splitName(given);
    if (named && isDirectory(named.path)) tables.addFolder(named.table, named.path);
    else if (named) tables.add(named.table, await filesOf(named.path));
    else if (given === STANDARD_INPUT) continue;
    else if (!isDirectory(given)) await tables.addFiles(await filesOf(given));
    else {
      tables.addDirectory(given);
      everyTable = true;
    }
  }
  if (givens.includes(STANDARD_INPUT)) tables.addStandardInput();

  const { parts } = tables;
  const hasInput = (table: string): boolean => parts.has(table) || tables.others.has(table);
  const running = withoutPlaceholders(tests).filter(({ table }) => everyTable || table === null || hasInput(table));
  const needed = new Set(running.flatMap(tablesReadBy));
  // If other tables have tests, a table that only declares types is checked when it has an input, and needs none.
  for (const standIn of tests.filter(isTypeCheckPlaceholder)) {
    const table = standIn.table!;
    if (needed.has(table) || !(hasInput(table) || (everyTable && tables.globbed.get(table)?.length))) continue;
    running.push(standIn);
    needed.add(table);
  }
  // A parent table with no input on the command line may have its paths in the rules.
  for (const name of needed) if (!parts.has(name)) tables.add(name, tables.globbed.get(name) ?? []);
  const { problems, notices } = tables.unread(needed);
  for (const table of needed) {
    await tables.settle(table).catch((error: unknown) => {
      if (!(error instanceof RowgateError)) throw error;
      problems.set(table, error.message);
    });
  }
  notices.push(...tables.notices);
  for (const [table, { message }] of unreadable) problems.set(table, message);
  const everRead = new Set([...needed, ...suite.tests.flatMap(tablesReadBy)]);
  const untested = everyTable ? [] : [...parts].flatMap(([table, paths]) => (everRead.has(table) ? [] : paths));
  if (untested.length > 0) notices.push(`Not read, since the rules have no test of its table: ${listed(untested)}.`);
  const ordered = tables.names.filter((name) => needed.has(name) && parts.has(name) && !problems.has(name));
  return { parts: new Map(ordered.map((name) => [name, parts.get(name)!])), tests: running, problems, notices };
}

/** The parts of one table that a path names, as `TABLE=PATH` would. */
export async function partsOf(
  suite: Suite,
  table: string,
  path: string,
): Promise<{ paths: readonly string[]; notices: readonly string[] }> {
  const tables = new Tables(suite, []);
  if (isDirectory(path)) tables.addFolder(table, path);
  else tables.add(table, await filesOf(path));
  const { problems, notices } = tables.unread(new Set([table]));
  for (const problem of problems.values()) throw new RowgateError(problem);
  await tables.settle(table);
  return { paths: tables.parts.get(table)!, notices: [...notices, ...tables.notices] };
}

export function isDirectory(path: string): boolean {
  return path !== STANDARD_INPUT && !isGlob(path) && statOf(path).isDirectory();
}

function identityOf(table: string, path: string): string {
  return path === STANDARD_INPUT ? path : `${table}\0${resolve(path)}`;
}

function noDataIn(path: string): RowgateError {
  return new RowgateError(`No data file matches ${path}. Check the path.`);
}

function listed(paths: readonly string[]): string {
  const more = paths.length - MOST_LISTED;
  return paths.slice(0, MOST_LISTED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

export async function filesOf(path: string): Promise<string[]> {
  if (path === STANDARD_INPUT) return [path];
  const found = isGlob(path)
    ? await expandGlobs([path])
    : isDirectory(path)
      ? entriesIn(path).filter((entry) => formatOfPath(entry) ?? isZip(entry))
      : [path];
  if (found.length === 0) throw noDataIn(path);
  return found;
}

class Tables {
  readonly names: readonly string[];
  readonly parts = new Map<string, string[]>();
  readonly globbed = new Map<string, readonly string[]>();
  /** By table: the files of no known format that lie among its parts. */
  readonly others = new Map<string, Set<string>>();
  readonly notices = new Set<string>();
  /** By table: the files that look like its parts, but lie outside its folder. */
  private readonly strays = new Map<string, string[]>();
  private readonly tested: readonly string[];
  private readonly owners = new Map<string, string>();
  private readonly taken = new Set<string>();
  /** The parts that were found by listing a folder. */
  private readonly found = new Set<string>();
  private readonly logs = new TableLogs();

  constructor(
    private readonly suite: Suite,
    tests: readonly Test[],
  ) {
    this.names = [...new Set([...suite.tables.map(({ name }) => name), ...suite.tests.flatMap(tablesReadBy)])];
    this.tested = [...new Set(tests.flatMap(({ table }) => table ?? []))];
  }

  async expandFiles(): Promise<void> {
    for (const { name, files } of this.suite.tables) {
      const paths = await expandGlobs(files);
      this.globbed.set(name, paths);
      for (const path of paths) this.owners.set(resolve(path), name);
    }
  }

  /** `TABLE=PATH`, unless a file has that very name. */
  splitName(given: string): { table: string; path: string } | undefined {
    const [, name, path] = NAMED_INPUT.exec(given) ?? [];
    if (name === undefined || path === undefined || existsSync(given)) return undefined;
    const table = this.named(name);
    if (table) return { table, path };
    const meant = nearest(name, this.names);
    throw new RowgateError(`The rules have no table '${name}'. ${meant ? `Did you mean '${meant}'?` : this.listing()}`);
  }

  add(table: string, paths: readonly string[]): void {
    for (const path of paths) {
      const identity = identityOf(table, path);
      if (path === STANDARD_INPUT && this.taken.has(identity))
        throw new RowgateError('Standard input can be read only once. Name it once.');
      if (this.taken.has(identity)) continue;
      this.taken.add(identity);
      addTo(this.parts, table, path);
    }
  }

  /** A zip file goes to every table that a file in it is named for. */
  async addFiles(paths: readonly string[]): Promise<void> {
    for (const path of paths) {
      const inside = isZip(path) && !this.owners.has(resolve(path)) ? await this.filesIn(path) : [];
      const tables = new Set(inside.flatMap((member) => this.ownerInZip(member) ?? []));
      for (const table of tables) this.add(table, [path]);
      if (tables.size === 0) this.addFile(path);
    }
  }

  /** Puts the table's files in the place of each zip, and drops those that its log has removed. */
  async settle(table: string): Promise<void> {
    const given = this.parts.get(table);
    if (given === undefined) return;
    const paths: string[][] = [];
    for (const path of given) paths.push(isZip(path) ? await this.partsInZip(table, path) : [path]);
    this.parts.set(
      table,
      await this.logs.current([...new Set(paths.flat())], (path) => !this.found.has(path), this.notices),
    );
  }

  private async partsInZip(table: string, zip: string): Promise<string[]> {
    const all = await pathsInZip(zip);
    if (all.length === 1) return all;
    const unnamed = all.filter((path) => this.ownerInZip(path) === undefined);
    const own = unnamed.length === all.length ? all : all.filter((path) => this.ownerInZip(path) === table);
    const example = `${table}=${own.find(formatOfPath) ?? all[0]}`;
    if (own.length === 0)
      throw new RowgateError(`No file in ${zip} is named for ${table}. Name one, as in ${example}.`);
    const unknown = own.filter((path) => formatOfPath(path) === undefined);
    if (unknown.length > 0) {
      throw new RowgateError(
        `${table} has data that is not named as a format that rowgate reads: ${listed(unknown)}. Name each file to read, as in ${example}.`,
      );
    }
    if (own !== all && unnamed.length > 0)
      this.notices.add(
        `Not read, since no table has its name: ${listed(unnamed)}. Name any that is a part, as in TABLE=${unnamed[0]}.`,
      );
    return own;
  }

  /** A damaged zip that is named for a table is that table's problem, which `settle` meets again. */
  private filesIn(zip: string): Promise<string[]> {
    return pathsInZip(zip).catch((error: unknown) => {
      if (this.ownerOf(zip) === undefined) throw error;
      return [];
    });
  }

  private ownerInZip(path: string): string | undefined {
    const folders = relative(fileOf(path), dirname(path)).split(sep);
    return this.named(stemOf(path)) ?? folders.map((name) => this.named(name)).findLast(Boolean);
  }

  /** For a part that lies in partition folders, or has only a number for a name. */
  private ownerOfFolder(path: string): string | undefined {
    return hasPartName(path) || partitionOf(path).columns.length > 0 ? this.named(folderNameOf(path)) : undefined;
  }

  private addFile(path: string): void {
    const table =
      this.ownerOf(path) ?? this.ownerOfFolder(path) ?? (this.tested.length === 1 ? this.tested[0] : undefined);
    if (table === undefined) {
      throw new RowgateError(
        `${path} fits no table. Say which it is, as in ${this.tested[0] ?? 'TABLE'}=${path}. ${this.listing()}`,
      );
    }
    this.add(table, [path]);
  }

  addFolder(table: string, folder: string): void {
    if (!this.addEntries(table, entriesIn(folder))) throw noDataIn(folder);
  }

  /** A folder that is named for a table holds its parts. */
  addDirectory(directory: string): void {
    const entries = entriesIn(directory).map((path) => ({
      path,
      owner: this.isPart(path) ? this.ownerOf(path) : undefined,
    }));
    const top = entries.some(({ owner }) => owner) ? resolve(directory) : dirname(resolve(directory));
    const inFolders = new Map<string, string[]>();
    for (const { path, owner } of entries) {
      const folders = relative(top, dirname(resolve(path))).split(sep);
      const folder =
        folders.map((name) => this.named(name)).findLast(Boolean) ?? (owner ? undefined : this.ownerOfFolder(path));
      const table = owner ?? folder;
      if (table && this.isPart(path)) this.add(table, [path]);
      if (table && table === folder) addTo(inFolders, table, path);
      if (table) continue;
      const namesake = this.namedAtStart(basename(path)) ?? this.named(basename(resolve(directory)));
      if (namesake && (this.isPart(path) || holdsData(path))) addTo(this.strays, namesake, path);
    }
    for (const [table, paths] of inFolders) this.addEntries(table, paths);
  }

  /** Notices about the files that seem to belong to these tables but are not read. */
  unread(tables: ReadonlySet<string>): { problems: Map<string, string>; notices: string[] } {
    const problems = new Map<string, string>();
    const notices: string[] = [];
    for (const table of tables) {
      const isUnread = (path: string): boolean => !this.taken.has(identityOf(table, path));
      const paths = [...(this.others.get(table) ?? [])].filter(isUnread);
      const data = paths.filter(holdsData);
      if (data.length > 0) {
        problems.set(
          table,
          `${table} has data that is not named as a format that rowgate reads: ${listed(data)}. Unpack or convert it, add an extension such as .csv, or choose the files with a glob, as in '${table}=${dirname(data[0]!)}/*.csv'.`,
        );
      }
      const strays = this.strays.get(table) ?? [];
      const rest = [...paths.filter((path) => !holdsData(path)), ...strays.filter(isUnread)];
      if (rest.length > 0)
        notices.push(`Not read as parts of ${table}: ${listed(rest)}. Name any that is one, as in ${table}=FILE.`);
    }
    return { problems, notices };
  }

  addStandardInput(): void {
    const open = this.tested.length === 1 ? this.tested : this.tested.filter((name) => !this.parts.has(name));
    if (open.length !== 1) {
      throw new RowgateError(
        `Say which table standard input is, as in ${open[0] ?? this.tested[0] ?? 'TABLE'}=-. ${this.listing()}`,
      );
    }
    this.add(open[0]!, [STANDARD_INPUT]);
  }

  /** Returns false if none of the entries is a data file. */
  private addEntries(table: string, paths: readonly string[]): boolean {
    const [parts, others] = [paths.filter((path) => this.isPart(path)), paths.filter((path) => !this.isPart(path))];
    if (parts.length === 0 && !others.some(holdsData)) return false;
    this.add(table, parts);
    for (const path of parts) this.found.add(path);
    this.others.set(table, new Set([...(this.others.get(table) ?? []), ...others]));
    return true;
  }

  private isPart(path: string): boolean {
    return formatOfPath(path) !== undefined || isZip(path) || this.owners.has(resolve(path));
  }

  private ownerOf(path: string): string | undefined {
    return this.owners.get(resolve(path)) ?? this.named(stemOf(path));
  }

  /** The longest table name that the file's name starts with, as `orders` in `orders_2.csv` or `orders (1).csv.zst`. */
  private namedAtStart(file: string): string | undefined {
    return [...file.matchAll(/[-_. ]|$/g)].map(({ index }) => this.named(file.slice(0, index))).findLast(Boolean);
  }

  private named(name: string): string | undefined {
    return this.names[matchColumn(name, this.names)[0] ?? -1];
  }

  private listing(): string {
    return `The tested tables are ${this.tested.slice(0, 12).join(', ')}${this.tested.length > 12 ? ', …' : ''}.`;
  }
}
