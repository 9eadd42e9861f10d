import { catchError, from, type Observable, tap } from 'rxjs';
import { RowgateError } from '../data/errors.js';
import { groupBy } from '../data/groups.js';
import { DatabaseError } from '../databases/database.js';
import { loadBuilders } from '../engine/checks/build-check.js';
import type { Message, SourceMessage } from '../engine/messages.js';
import { pipeline } from '../engine/pipeline.js';
import { pullMessages } from '../engine/pull.js';
import { Run } from '../engine/state/run.js';
import type { Header, RunSettings } from '../engine/state/settings.js';
import { planTable } from '../engine/state/table-plan.js';
import type { Part } from '../engine/state/table-state.js';
import { WorkerError } from '../engine/threads/worker-handle.js';
import { WorkerPool } from '../engine/threads/worker-pool.js';
import { SpillError } from '../formats/bytes/scratch-file.js';
import type { Input } from '../formats/input.js';
import { type Suite, tableNamed, tablesReadBy } from '../rules/suite.js';
import type { AcceptedKeys } from './accepted/accepted-keys.js';
import type { Assignment } from './inputs/assign-inputs.js';
import { TableInputs } from './inputs/table-inputs.js';
import type { CommandOptions, RunOptions } from './options.js';
import type { RunReferences } from './references/run-references.js';
import type { Contents } from './stream.js';
import { UnreadableTables } from './unreadable-tables.js';
import { untilDone } from './until-done.js';

/** The source of a bounded run on files, with the run and the threads that it needs. It must be released. */
export class FileRun {
  readonly inputs = new Map<string, TableInputs>();
  private run: Run | undefined;
  private accepted: AcceptedKeys | undefined;
  private pool: WorkerPool | undefined;
  /** The table whose parts are being read. */
  private reading: string | undefined;

  constructor(
    private readonly suite: Suite,
    private readonly assignment: Assignment,
    private readonly options: RunOptions & Pick<CommandOptions, 'earlyWorker'>,
    timezone: string,
    private readonly references?: RunReferences,
  ) {
    if (assignment.tests.length === 0) {
      throw new RowgateError('There is no test to run: none of the selected tests is about the inputs given.');
    }
    for (const [name, paths] of assignment.parts)
      this.inputs.set(name, new TableInputs(tableNamed(suite, name), paths, options, timezone));
  }

  /** Reads each table's header, and binds the tests to them. The messages flow once they are subscribed to. */
  async start(settings: RunSettings): Promise<Observable<Message>> {
    const { references, assignment } = this;
    const { problems, notices } = assignment;
    const headers = await this.readHeaders();
    await this.loadAccepted(headers, settings);
    const loading = references?.load(assignment.tests, headers, settings);
    // An Observable may never send its first snapshot.
    if (loading) await untilDone(from(loading), this.options.signal);
    const { tests, queried } = (await loading) ?? { tests: assignment.tests, queried: new Map<string, Contents>() };
    for (const [name, { header }] of queried) headers.set(name, header);
    const run = new Run(this.suite, tests, headers, {
      ...settings,
      outsideParent: references?.outsideParent,
      inputProblems: problems,
      acceptedKeys: this.accepted?.keysOf,
      acceptedNotices: this.accepted?.notices,
      builders: await loadBuilders(tests, settings.typedLayout !== undefined, settings.observe !== undefined),
    });
    // A reference's keys, and a caller's lookup, are on this thread only.
    const threads = references && tests.some(references.outsideParent) ? 1 : settings.threads;
    const pool = new WorkerPool(threads, run.scratch.budget, this.options.earlyWorker);
    [this.run, this.pool] = [run, pool];
    for (const notice of [...notices, ...(references?.notices() ?? [])]) run.notices.add(notice);
    // The workers start while the parent tables are read.
    const byTable = groupBy(tests, ({ table }) => [table]);
    for (const [name, { blockCount }] of this.inputs) pool.expect(blockCount, pool.workersFor(byTable.get(name) ?? []));
    const { onProgress } = this.options;
    return pullMessages(this.read(run, queried)).pipe(
      pipeline({ open: () => run }, pool),
      catchError((error: unknown) => {
        throw this.reading === undefined ? error : this.unreadable(new Map([[this.reading, this.reasonOf(error)]]));
      }),
      tap((message) => {
        if (message.kind === 'batch')
          onProgress?.({ table: message.table.plan.table.name, records: message.table.records, share: message.share });
        if (message.kind === 'summary') void pool.stop();
      }),
    );
  }

  async release(): Promise<void> {
    await this.pool?.stop();
    await this.run?.release();
    this.accepted?.release();
    this.references?.release();
    await Promise.all([...this.inputs.values()].map((inputs) => inputs.close()));
  }

  private async readHeaders(): Promise<Map<string, Header>> {
    const [headers, reasons] = [new Map<string, Header>(), new Map<string, RowgateError>()];
    for (const [name, inputs] of this.inputs) {
      try {
        headers.set(name, await inputs.header());
      } catch (error) {
        reasons.set(name, this.reasonOf(error));
      }
    }
    if (reasons.size > 0) throw this.unreadable(reasons);
    return headers;
  }

  /** Rethrows an error that is no fault of an input. */
  private reasonOf(error: unknown): RowgateError {
    const isOfRun = error instanceof SpillError || error instanceof DatabaseError || error instanceof WorkerError;
    if (!(error instanceof RowgateError) || isOfRun || this.options.signal?.aborted) throw error;
    return error;
  }

  private unreadable(reasons: ReadonlyMap<string, RowgateError>): UnreadableTables {
    const others = new Map([...this.inputs].filter(([name]) => !reasons.has(name)));
    const isSpared = (tables: readonly string[]): boolean =>
      tables.length > 0 && tables.every((name) => others.has(name));
    const canReread = [...others.values()].every((inputs) => inputs.canReread);
    return new UnreadableTables(reasons, canReread && this.assignment.tests.map(tablesReadBy).some(isSpared));
  }

  private async loadAccepted(headers: ReadonlyMap<string, Header>, settings: RunSettings): Promise<void> {
    const { suite, options, assignment } = this;
    if (options.accepted === undefined) return;
    const { acceptedKeysIn } = await import('./accepted/accepted-records.js');
    this.accepted = acceptedKeysIn(options.accepted, assignment.tests, options, settings);
    for (const [name, header] of headers)
      await this.accepted.load(planTable(tableNamed(suite, name), header, settings), assignment.tests, options.signal);
  }

  private async *read({ tables }: Run, queried: ReadonlyMap<string, Contents>): AsyncGenerator<SourceMessage> {
    for (const state of tables) {
      const table = state.plan.table.name;
      const contents = queried.get(table);
      if (contents) {
        yield* contentMessages(table, contents);
        continue;
      }
      this.reading = table;
      for await (const input of this.inputs.get(table)!.parts(() => state.neededColumns())) {
        yield { kind: 'part', table, part: partOf(input), input };
        yield { kind: 'content', table, input };
      }
      this.reading = undefined;
      yield { kind: 'table-end', table };
    }
  }
}

export function partOf({
  name,
  columns,
  writtenNames,
  nestedColumns,
  partitionColumns,
  firstLine,
  sheet,
  notices,
}: Input): Part {
  return { name, columns, writtenNames, nestedColumns, partitionColumns, firstLine, sheet, notices: [...notices] };
}

/** All of a parent's records, for the SQL tests. */
export function* contentMessages(table: string, { header, batches }: Contents): Generator<SourceMessage> {
  yield { kind: 'part', table, part: { ...header, firstLine: 1 } };
  yield { kind: 'content', table, input: { content: { batches }, notices: [], progress: () => undefined } };
  yield { kind: 'table-end', table };
}
