import { existsSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import { matchColumn } from '../data/column-names.js';
import { RowgateError } from '../data/errors.js';
import { nearest } from '../data/suggest.js';
import { stemOf } from '../read/formats.js';
import { type Suite, type Test, tablesReadBy } from '../rules/suite.js';
import { isStandIn, preferTests } from '../rules/type-checks.js';
import { dataFilesIn, expandGlobs, isGlob, statOf } from './find-files.js';

export const STANDARD_INPUT = '-';
/** `TABLE=PATH` */
export const NAMED_INPUT = /^([^=/\\]+)=(.+)$/s;
export const NO_INPUT = 'There is no input. Name a file or a directory, or pipe the data in.';

export interface Assignment {
  /** Each table's parts, in order. */
  readonly parts: ReadonlyMap<string, readonly string[]>;
  /** The tests to run. The others are about tables for which no file was named. */
  readonly tests: readonly Test[];
}

/** Decides which table each input belongs to. */
export async function assignInputs(
  suite: Suite,
  tests: readonly Test[],
  inputs: readonly string[],
  hasStdin: boolean,
): Promise<Assignment> {
  const tables = new Tables(suite, preferTests(tests));
  await tables.expandFiles();
  const hasGlobs = [...tables.globbed.values()].some((paths) => paths.length > 0);
  const givens = inputs.length > 0 || !hasStdin ? inputs : [STANDARD_INPUT];
  if (givens.length === 0 && !hasGlobs) {
    throw new RowgateError(NO_INPUT);
  }
  let everyTable = givens.length === 0;
  for (const given of givens) {
    const named = tables.splitName(given);
    if (named) tables.add(named.table, await filesOf(named.path));
    else if (given === STANDARD_INPUT) continue;
    else if (isGlob(given) || !statOf(given).isDirectory())
      for (const path of await filesOf(given)) tables.addFile(path);
    else {
      tables.addDirectory(given);
      everyTable = true;
    }
  }
  if (givens.includes(STANDARD_INPUT)) tables.addStandardInput();

  const { parts } = tables;
  const running = preferTests(tests).filter(({ table }) => everyTable || table === null || parts.has(table));
  const needed = new Set(running.flatMap(tablesReadBy));
  // Beside tables with tests, one that only declares types is checked if it has an input, and is not missed otherwise.
  for (const standIn of tests.filter(isStandIn)) {
    const table = standIn.table!;
    if (needed.has(table) || !(parts.has(table) || (everyTable && tables.globbed.get(table)?.length))) continue;
    running.push(standIn);
    needed.add(table);
  }
  // A parent that was not named may say where its files are.
  for (const name of needed) if (!parts.has(name)) tables.add(name, tables.globbed.get(name) ?? []);
  const ordered = tables.names.filter((name) => needed.has(name) && parts.has(name));
  return { parts: new Map(ordered.map((name) => [name, parts.get(name)!])), tests: running };
}

export async function filesOf(path: string): Promise<string[]> {
  if (path === STANDARD_INPUT) return [path];
  const found = isGlob(path) ? await expandGlobs([path]) : statOf(path).isDirectory() ? dataFilesIn(path) : [path];
  if (found.length === 0) throw new RowgateError(`No data file matches ${path}. Check the path.`);
  return found;
}

class Tables {
  readonly names: readonly string[];
  readonly parts = new Map<string, string[]>();
  readonly globbed = new Map<string, readonly string[]>();
  private readonly tested: readonly string[];
  private readonly owners = new Map<string, string>();
  private readonly taken = new Set<string>();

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
      const identity = path === STANDARD_INPUT ? path : `${table}\0${resolve(path)}`;
      if (path === STANDARD_INPUT && this.taken.has(identity))
        throw new RowgateError('Standard input can be read only once. Name it once.');
      if (this.taken.has(identity)) continue;
      this.taken.add(identity);
      if (!this.parts.has(table)) this.parts.set(table, []);
      this.parts.get(table)!.push(path);
    }
  }

  addFile(path: string): void {
    const table = this.ownerOf(path) ?? (this.tested.length === 1 ? this.tested[0] : undefined);
    if (table === undefined) {
      throw new RowgateError(
        `${path} fits no table. Say which it is, as in ${this.tested[0] ?? 'TABLE'}=${path}. ${this.listing()}`,
      );
    }
    this.add(table, [path]);
  }

  /** A folder that is named for a table holds its parts. */
  addDirectory(directory: string): void {
    const files = dataFilesIn(directory).map((path) => ({ path, owner: this.ownerOf(path) }));
    const top = files.some(({ owner }) => owner) ? resolve(directory) : dirname(resolve(directory));
    for (const { path, owner } of files) {
      const folders = relative(top, dirname(resolve(path))).split(sep);
      const table = owner ?? folders.map((name) => this.named(name)).findLast(Boolean);
      if (table) this.add(table, [path]);
    }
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

  private ownerOf(path: string): string | undefined {
    return this.owners.get(resolve(path)) ?? this.named(stemOf(path));
  }

  private named(name: string): string | undefined {
    return this.names[matchColumn(name, this.names)[0] ?? -1];
  }

  private listing(): string {
    return `The tested tables are ${this.tested.slice(0, 12).join(', ')}${this.tested.length > 12 ? ', …' : ''}.`;
  }
}
