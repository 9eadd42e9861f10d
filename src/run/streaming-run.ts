import { concat, defer, type Observable } from 'rxjs';
import { RowgateError } from '../data/errors.js';
import type { InvalidRow } from '../data/invalid-row.js';
import type { Room } from '../engine/pull.js';
import { Validation } from '../engine/state/run.js';
import type { Header, ValidationSettings } from '../engine/state/settings.js';
import { WorkerPool } from '../engine/threads/worker-pool.js';
import { bareTable, type Suite } from '../rules/suite.js';
import type { Assignment } from './inputs/assign-inputs.js';
import { TableInputs } from './inputs/table-inputs.js';
import type { RunOptions } from './options.js';
import { type Reading, readTable } from './read-table.js';

/** Some files on their way through the streaming engine. It must be released, whatever happens. */
export class StreamingRun {
  readonly inputs = new Map<string, TableInputs>();
  private readonly pool: WorkerPool;
  private validation: Validation | undefined;

  constructor(
    private readonly suite: Suite,
    private readonly assignment: Assignment,
    private readonly options: RunOptions,
    { threads, clock }: Pick<ValidationSettings, 'threads' | 'clock'>,
  ) {
    if (assignment.tests.length === 0) {
      throw new RowgateError('There is no test to run: none of the selected tests is about the inputs given.');
    }
    this.pool = new WorkerPool(threads - 1);
    for (const [name, paths] of assignment.parts) {
      const table = suite.tables.find((declared) => declared.name === name) ?? bareTable(name);
      this.inputs.set(name, new TableInputs(table, paths, options, clock.timezone));
    }
  }

  /** Reads each table's header, and binds the tests to them. */
  async start(settings: ValidationSettings): Promise<Validation> {
    const headers = new Map<string, Header>();
    for (const [name, inputs] of this.inputs) headers.set(name, await inputs.header());
    const { tests, problems, notices } = this.assignment;
    this.validation = new Validation(this.suite, tests, headers, { ...settings, inputProblems: problems });
    for (const notice of notices) this.validation.run.notices.add(notice);
    return this.validation;
  }

  /** Every invalid row, in the export's order. */
  invalidRows(validation: Validation, room: Room, tapOf?: Reading['tapOf']): Observable<InvalidRow> {
    const reading = { validation, pool: this.pool, room, tapOf, onProgress: this.options.onProgress };
    const tables = validation.tables.map((table) =>
      readTable(table, (needed) => this.inputs.get(table.plan.table.name)!.parts(needed), reading),
    );
    const finish = defer(() => {
      void this.pool.stop();
      return validation.finish(room);
    });
    return concat(...tables, finish);
  }

  async release(): Promise<void> {
    await this.pool.stop();
    await this.validation?.release();
    await Promise.all([...this.inputs.values()].map((inputs) => inputs.close()));
  }
}
