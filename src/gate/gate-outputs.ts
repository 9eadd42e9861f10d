import { RowgateError } from '../data/errors.js';
import type { TablePlan } from '../engine/plan.js';
import { Scratch } from '../engine/spill/scratch.js';
import type { RunSettings } from '../engine/state/settings.js';
import { destinationKind } from '../export/destination-kind.js';
import { isStream } from '../export/files/output.js';
import { type Paths, refuseOverwrites } from '../export/files/refuse-overwrites.js';
import type { Test } from '../rules/suite.js';
import type { Summary } from '../verdict/summary.js';
import { refuseInvalidPath } from './invalid-writer.js';
import type { GateOptions } from './table-outputs.js';
import { TableOutputs } from './table-outputs.js';
import type { TypedOutputs } from './typed-outputs.js';

/** Records that wait for the end of the input are spilled to disk beyond this size. */
const SPOOL_BYTES = 4 * 2 ** 20;

/** `--valid` and `--invalid`, for all the tables of a run. It must be released. */
export class GateOutputs {
  /** Whether each table gets its own files. */
  private readonly hasFilePerTable: boolean;
  readonly scratch = new Scratch(SPOOL_BYTES);
  readonly notices = new Set<string>();
  /** Whether windows have put records into a database. */
  hasLoaded = false;
  private readonly tables: TableOutputs[] = [];
  private readonly refuseOverwrite: (path: string) => void;

  private typed: TypedOutputs | undefined;

  constructor(
    private readonly options: GateOptions,
    paths: Paths,
    private readonly timezone: string,
  ) {
    if (options.invalid !== undefined && destinationKind(options.invalid) === 'database')
      throw new RowgateError('--invalid takes a file, a directory or -. For a database, use --export.');
    const given = [options.valid, options.invalid].filter((destination) => destination !== undefined);
    const files = given.filter((destination) => ['file', 'stream'].includes(destinationKind(destination)));
    if (options.invalid !== undefined && files.includes(options.invalid)) refuseInvalidPath(options.invalid);

    this.hasFilePerTable = files.length === 0;
    this.refuseOverwrite = refuseOverwrites(paths.inputs, paths.outputs);
    for (const path of files) this.claim(path);
  }

  /** Connects to a database, so that a wrong URL is refused before a record is read. */
  async open(): Promise<void> {
    const { options } = this;
    if (options.valid === undefined || !(options.typed || destinationKind(options.valid) === 'database')) return;
    this.typed = await (await import('./typed-outputs.js')).TypedOutputs.open(options.valid, options);
  }

  /** What it needs of a run. */
  get settings(): Pick<RunSettings, 'typedLayout' | 'dropsInput'> {
    return { typedLayout: this.typed?.layoutOf, dropsInput: this.typed && this.options.invalid === undefined };
  }

  /** Only `--invalid` shows why a record was held back. */
  get showsReasons(): boolean {
    return this.options.invalid !== undefined;
  }

  /** Which tables pass through. With directories, the parents do too. A database has those already. */
  gatedAmong(tested: readonly string[]): (table: string) => boolean {
    const takesParents = this.hasFilePerTable && !this.typed?.load;
    if (tested.length <= 1 || this.hasFilePerTable) return (table) => takesParents || tested.includes(table);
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

  addTable(plan: TablePlan, tests: readonly Test[]): TableOutputs {
    const { options, timezone, scratch, notices, typed } = this;
    const tableOutputs = new TableOutputs(plan, tests, {
      typed,
      options,
      timezone,
      scratch,
      notify: (text) => notices.add(text),
      claim: (path) => this.claim(path),
    });
    this.tables.push(tableOutputs);
    return tableOutputs;
  }

  /** An endless stream's valid records go into a database window by window, as they would into a pipe. */
  async commitWindow(): Promise<void> {
    const load = this.typed?.load;
    if (load === undefined) return;
    await load.publish();
    this.hasLoaded = true;
  }

  /** So that a failed load can't be picked up by mistake, its valid files stay unpublished. */
  async commit({ status, results }: Summary): Promise<void> {
    const hasPassed = (status === 'pass' || status === 'warn') && results.some((result) => result.status !== 'skipped');
    const isWanted = hasPassed || this.options.allowPartial || this.hasLoaded;
    for (const { invalid } of this.tables) await invalid?.commit();
    for (const { valid } of this.tables) {
      if (valid === undefined) continue;
      if (isWanted || isStream(valid.path)) await valid.commit();
      else
        this.notices.add(
          `${valid.path} was not written, since a test did not pass. --allow-partial writes it all the same.`,
        );
    }
    if (isWanted) this.typed?.load?.commit(this.options.publication);
  }

  async release(): Promise<void> {
    await Promise.allSettled(this.tables.flatMap(({ valid, invalid }) => [valid?.abort(), invalid?.abort()]));
    await this.typed?.load?.close();
    this.scratch.release();
  }

  private claim(path: string): void {
    this.refuseOverwrite(path === '/dev/stdout' ? '-' : path);
  }
}
