import type { Batch } from '../data/batch.js';
import { RowgateError } from '../data/errors.js';
import type { Room } from '../engine/pull.js';
import type { Validation } from '../engine/state/run.js';
import type { TableState } from '../engine/state/table-state.js';
import type { Input } from '../formats/input.js';
import type { Test } from '../rules/suite.js';
import type { TableTap } from '../run/read-table.js';
import { testedTables } from '../run/stream-tests.js';
import { BatchSpool } from './batch-spool.js';
import type { GateOutputs } from './gate-outputs.js';
import { Kinship } from './parent-child.js';
import { addFailure, type FailedRule, refuseBrokenTests, requireRecordTests, Sieve } from './verdicts.js';

type Late = ReadonlyMap<number, readonly FailedRule[]>;

/** Splits the tables of a bounded run. */
export class FileGate {
  private readonly taps = new Map<TableState, TableTap>();
  private readonly kinship: Kinship;
  private readonly spool: BatchSpool | undefined;
  private readonly postponed: ((late: Late) => Promise<void>)[] = [];
  private spooledRecords = 0;

  constructor(
    private readonly outputs: GateOutputs,
    private readonly validation: Validation,
    tests: readonly Test[],
  ) {
    const tested = testedTables(tests);
    if (tested.length > 1 && !outputs.takesSeveral) {
      throw new RowgateError(
        `Several tables have tests (${tested.join(', ')}), so --valid and --invalid must name directories, such as valid/. Or choose one table's tests with --select.`,
      );
    }
    requireRecordTests(validation.run.tests);
    const tables = validation.tables.filter(({ plan }) => outputs.takesSeveral || tested.includes(plan.table.name));
    this.kinship = new Kinship(tables, validation.run.tests);
    for (const { name } of this.kinship.circular) {
      outputs.notices.add(
        `${name} is decided only at the end of the input, so the gate spooled the records until then.`,
      );
      this.spool ??= new BatchSpool(outputs.scratch);
    }
    for (const table of tables) this.taps.set(table, this.tapInto(table));
  }

  readonly tapOf = (table: TableState): TableTap | undefined => this.taps.get(table);

  /** Writes what was spooled. Call it once every table has been read. */
  async finish(room: Room): Promise<void> {
    const late = this.spool ? this.kinship.settle() : new Map();
    this.outputs.noteFollowers(this.kinship.followers);
    for (const write of this.postponed) {
      await write(late);
      await room();
    }
  }

  private tapInto(table: TableState): TableTap {
    const sieve = new Sieve();
    const outlet = this.outputs.outlet(table.plan.table);
    const { tests } = this.validation.run;
    table.watcher = sieve;
    let nextLine = 1;
    return {
      part: async (input: Input) => {
        requireRecordTests(tests);
        nextLine = input.firstLine;
        if (this.spool === undefined) return outlet.begin(input);
        outlet.refuseAlterations(input);
        this.postponed.push(() => outlet.begin(input));
      },
      batch: async (batch: Batch) => {
        const sifted = sieve.take();
        refuseBrokenTests(sifted.errors);
        this.kinship.note(table, batch.length, sifted);
        const firstLine = nextLine;
        nextLine += batch.lineCount;
        if (this.spool === undefined) return outlet.write(batch, sifted.failures, firstLine);
        this.postpone(this.spool.add(batch, sifted.failures), batch.length, (kept, failures) =>
          outlet.write(kept, failures, firstLine),
        );
      },
    };
  }

  private postpone(
    read: ReturnType<BatchSpool['add']>,
    length: number,
    write: (batch: Batch, failures: Map<number, FailedRule[]>) => Promise<void>,
  ): void {
    const first = this.spooledRecords;
    this.spooledRecords += length;
    this.postponed.push((late) => {
      const { batch, failures } = read();
      for (let row = 0; row < length; row++)
        for (const failure of late.get(first + row) ?? []) addFailure(failures, row, failure);
      return write(batch, failures);
    });
  }
}
