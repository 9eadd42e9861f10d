import { RowgateError } from '../data/errors.js';
import { Scratch } from '../engine/spill/scratch.js';
import { destinationKind } from '../export/destination-kind.js';
import { isStream } from '../export/files/output.js';
import { type Paths, refuseOverwrites } from '../export/files/refuse-overwrites.js';
import type { Table, Test } from '../rules/suite.js';
import type { Summary } from '../verdict/summary.js';
import { refuseInvalidPath } from './invalid-writer.js';
import type { GateOptions } from './table-outputs.js';
import { TableOutputs } from './table-outputs.js';

/** Records that wait for the end of the input are spilled to disk beyond this size. */
const SPOOL_BYTES = 4 * 2 ** 20;

/** `--valid` and `--invalid`, for all the tables of a run. It must be released. */
export class GateOutputs {
  /** Whether each table gets its own files. */
  private readonly hasFilePerTable: boolean;
  readonly scratch = new Scratch(SPOOL_BYTES);
  readonly notices = new Set<string>();
  private readonly tables: TableOutputs[] = [];
  private readonly refuseOverwrite: (path: string) => void;

  constructor(
    private readonly options: GateOptions,
    paths: Paths,
    private readonly timezone: string,
  ) {
    const given = [options.valid, options.invalid].filter((destination) => destination !== undefined);
    if (given.some((destination) => destinationKind(destination) === 'database')) {
      throw new RowgateError('--valid and --invalid take a file, a directory or -. For a database, use --export.');
    }
    const files = given.filter((destination) => destinationKind(destination) !== 'directory');
    if (options.invalid !== undefined && files.includes(options.invalid)) refuseInvalidPath(options.invalid);

    this.hasFilePerTable = files.length === 0;
    this.refuseOverwrite = refuseOverwrites(paths.inputs, paths.outputs);
    for (const path of files) this.claim(path);
  }

  /** Only `--invalid` shows why a record was held back. */
  get showsReasons(): boolean {
    return this.options.invalid !== undefined;
  }

  /** Which tables pass through. With directories, the parents do too. */
  gatedAmong(tested: readonly string[]): (table: string) => boolean {
    if (tested.length <= 1 || this.hasFilePerTable) return (table) => this.hasFilePerTable || tested.includes(table);
    throw new RowgateError(
      `Several tables have tests (${tested.join(', ')}), so --valid and --invalid must name directories, such as valid/. Or choose one table's tests with --select.`,
    );
  }

  noteCircular(lookups: readonly Test[]): void {
    for (const { name } of lookups)
      this.notices.add(`${name} is decided only at the end of the input, so the gate spooled the records until then.`);
  }

  /**
   * Adds a notice about the records held back with their parent. They have no row in the export, so only `--invalid`
   * shows them.
   */
  noteHeldWithParent(heldWithParent: ReadonlyMap<Test, number>): void {
    const remedy = this.options.invalid === undefined ? ' They are in no output: add --invalid to get them.' : '';
    for (const [{ name, table }, count] of heldWithParent) {
      this.notices.add(
        `Records of ${table} that failed no test, but were held back with their parent by ${name}: ${count}.${remedy}`,
      );
    }
  }

  addTable(table: Table): TableOutputs {
    const { options, timezone, scratch, notices } = this;
    const tableOutputs = new TableOutputs(table, {
      options,
      timezone,
      scratch,
      notify: (text) => notices.add(text),
      claim: (path) => this.claim(path),
    });
    this.tables.push(tableOutputs);
    return tableOutputs;
  }

  /** So that a failed load can't be picked up by mistake, its valid files stay unpublished. */
  async commit({ status, results }: Summary): Promise<void> {
    const hasPassed = (status === 'pass' || status === 'warn') && results.some((result) => result.status !== 'skipped');
    for (const { invalid } of this.tables) await invalid?.commit();
    for (const { valid } of this.tables) {
      if (valid === undefined) continue;
      if (hasPassed || this.options.allowPartial || isStream(valid.path)) await valid.commit();
      else
        this.notices.add(
          `${valid.path} was not written, since a test did not pass. --allow-partial writes it all the same.`,
        );
    }
  }

  async release(): Promise<void> {
    await Promise.allSettled(this.tables.flatMap(({ valid, invalid }) => [valid?.abort(), invalid?.abort()]));
    this.scratch.release();
  }

  private claim(path: string): void {
    this.refuseOverwrite(path === '/dev/stdout' ? '-' : path);
  }
}
