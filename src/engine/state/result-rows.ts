import { type NamedType, TEXT, UNTYPED } from '../../data/data-type.js';
import type { TextRow } from '../../data/value.js';
import type { StoredTable } from '../../export/destination.js';
import type { Clock } from '../../expression/tree.js';
import { MASKED } from '../../rules/masking.js';
import { DEFAULT_THRESHOLDS, type Test } from '../../rules/suite.js';
import { Judge } from '../../verdict/judge.js';
import type { Check } from '../checks/check.js';
import { keyedHash } from '../evidence/record-id.js';
import type { ResultColumn, TablePlan } from '../plan.js';
import { ByteLog } from '../spill/byte-log.js';
import type { Scratch } from '../spill/scratch.js';
import { SpillingTextSet } from '../spill/spilling-text-set.js';
import type { StoreOpener } from './settings.js';

const ROWS_PER_WRITE = 1024;

export type ResultLayout = Pick<Check, 'resultColumns' | 'hasOtherFields'>;

export interface ResultContext {
  readonly clock: Clock;
  readonly scratch: Scratch;
  readonly plan: TablePlan | undefined;
  readonly store: StoreOpener | undefined;
}

/** Takes one test's result rows to its judge and, within its `limit`, to its stored table. */
export class ResultRows {
  readonly judge: Judge;
  readonly wanted: boolean;
  stored: StoredTable | undefined;
  private readonly shown: readonly ResultColumn[];
  private waiting: TextRow[] = [];
  /** JSON has no header, so the table's columns are known only after its last row. */
  private readonly spool: ByteLog | undefined;
  private readonly otherFields = new Set<string>();

  constructor(
    test: Test,
    layout: ResultLayout,
    private readonly context: ResultContext,
  ) {
    // A wide table's columns are not listed for each of its tests, unless the test reads or stores them.
    const onlyCounts = test.failCalc === DEFAULT_THRESHOLDS.failCalc && context.store === undefined;
    const resultColumns = onlyCounts ? [] : layout.resultColumns;
    this.judge = new Judge(test, resultColumns, context.clock, () => new SpillingTextSet(context.scratch));
    this.wanted = this.judge.needsRows || context.store !== undefined;
    this.shown = resultColumns.filter(({ hidden }) => !hidden);
    this.spool = context.store && layout.hasOtherFields ? new ByteLog(context.scratch) : undefined;
  }

  add(row: TextRow | undefined): void {
    if (!this.judge.add(row) || row === undefined || this.context.store === undefined) return;
    const cells = this.shown.map((column, place) => this.cell(column, row[place] ?? null));
    this.waiting.push(this.spool ? [...cells, row.at(-1) ?? '[]'] : cells);
    if (this.spool) for (const [name] of pairsOf(row)) this.otherFields.add(name);
    if (this.waiting.length === ROWS_PER_WRITE) this.flush();
  }

  /** Writes the rest of the stored table, a piece for each item. Undefined if there is none. */
  finish(): Iterable<object> | undefined {
    return this.context.store && this.writeRest();
  }

  private *writeRest(): Generator<object> {
    this.flush();
    for (let chunk = 0; this.spool && chunk < this.spool.length; chunk++) {
      const rows: TextRow[] = JSON.parse(Buffer.from(this.spool.read(chunk)).toString());
      this.table().write(rows.map((row) => this.spread(row)));
      yield {};
    }
    this.spool?.release();
  }

  private flush(): void {
    if (this.spool) this.spool.append(Buffer.from(JSON.stringify(this.waiting)));
    else this.table().write(this.waiting);
    this.waiting = [];
  }

  private table(): StoredTable {
    const known = this.shown.map(({ name, type, masked }): NamedType => ({ name, type: masked ? TEXT : type }));
    this.stored ??= this.context.store!([...known, ...[...this.otherFields].map((name) => ({ name, type: UNTYPED }))]);
    return this.stored;
  }

  private spread(row: TextRow): TextRow {
    const fields = new Map(pairsOf(row));
    return [...row.slice(0, -1), ...[...this.otherFields].map((name) => fields.get(name) ?? null)];
  }

  private cell({ name, masked }: ResultColumn, text: string | null): string | null {
    if (!masked || text === null) return text;
    const { plan } = this.context;
    return plan?.table.primaryKey.includes(name) ? keyedHash(text, plan.maskKey) : MASKED;
  }
}

/** Sorted, since the order in which a batch lists its fields depends on where it starts. */
function pairsOf(row: TextRow): [string, string][] {
  const pairs: [string, string][] = JSON.parse(row.at(-1) ?? '[]');
  return pairs.sort(([a], [b]) => (a < b ? -1 : 1));
}
