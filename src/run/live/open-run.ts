import { tap } from 'rxjs';
import type { Batch } from '../../data/batch.js';
import type { InvalidRow } from '../../data/invalid-row.js';
import type { Findings } from '../../engine/batch-result.js';
import { type Inspector, inspectorOf } from '../../engine/evaluate-batch.js';
import { Validation } from '../../engine/state/run.js';
import type { Header, ValidationSettings } from '../../engine/state/settings.js';
import type { Part, TableState } from '../../engine/state/table-state.js';
import { Kinship } from '../../gate/parent-child.js';
import { requireRecordTests, Sieve, type Sifted } from '../../gate/verdicts.js';
import type { Suite, Test } from '../../rules/suite.js';
import type { Contents } from '../references.js';
import { untilDone } from '../until-done.js';
import { after, type Wait } from './turns.js';

/** The one table whose records stream in. */
export interface StreamSpec {
  readonly suite: Suite;
  readonly table: string;
  readonly header: Header;
  /** The tests to run. */
  readonly tests: readonly Test[];
  readonly gated: boolean;
}

export interface RowListener {
  onRow(row: InvalidRow): void;
  room(): Wait;
}

/** One run that is handed its batches, and is synchronous wherever its tests are. It must be released. */
export class OpenRun {
  readonly validation: Validation;
  readonly table: TableState;
  readonly kinship: Kinship | undefined;
  private readonly sieve: Sieve | undefined;
  private inspect!: Inspector;

  /** @param others Tables that only SQL tests read. */
  constructor(
    private readonly spec: StreamSpec,
    settings: ValidationSettings,
    private readonly listener: RowListener,
    private readonly others: ReadonlyMap<string, Contents> = new Map(),
  ) {
    const headers = new Map([...others].map(([name, { header }]) => [name, header])).set(spec.table, spec.header);
    this.validation = new Validation(spec.suite, spec.tests, headers, settings);
    this.table = this.validation.tables.find(({ plan }) => plan.table.name === spec.table)!;
    if (!spec.gated) return;
    this.table.watcher = this.sieve = new Sieve();
    const ownLookups = this.validation.run.tests.filter(({ test }) => !settings.outsideParent?.(test));
    this.kinship = new Kinship([this.table], ownLookups);
  }

  /** The checks that the tests need must have been loaded. */
  start(): Wait {
    const hasQuery = this.spec.tests.some(({ shape }) => shape.kind === 'query');
    return after(hasQuery ? this.readOthers() : undefined, () => {
      this.inspect = this.open(this.table);
      if (this.sieve) requireRecordTests(this.validation.run.tests);
      return undefined;
    });
  }

  beginPart(part: Part): void {
    this.table.beginPart(part);
    if (this.sieve && part.columns) requireRecordTests(this.validation.run.tests);
  }

  /** `onSifted` is called while the batch is still on loan, after its rows have been told. */
  push(batch: Batch, onSifted: (sifted: Sifted) => Wait): Wait {
    const absorb = (findings: Findings): Wait => {
      this.table.absorb(findings);
      this.tellRows();
      const sifted = this.sieve?.take();
      if (sifted) this.kinship?.note(this.table, batch.length, sifted);
      return after(sifted && onSifted(sifted), () => after(this.table.room(), () => this.listener.room()));
    };
    const findings = this.inspect(batch);
    return findings instanceof Promise ? findings.then(absorb) : absorb(findings);
  }

  finish(signal: AbortSignal): Wait {
    this.table.close();
    if (this.validation.finishNow()) return this.tellRows();
    const rows = this.validation.finish(() => this.listener.room());
    return untilDone(rows.pipe(tap((row) => this.listener.onRow(row))), signal);
  }

  private open(table: TableState): Inspector {
    const { spec, checks } = this.validation.openNow(table);
    const skipsFieldNames = !this.spec.tests.some(({ shape }) => shape.kind === 'columns');
    return inspectorOf({ ...spec, skipsFieldNames }, checks);
  }

  private async readOthers(): Promise<void> {
    await this.validation.prepare();
    for (const table of this.validation.tables.filter((each) => each !== this.table)) {
      const { header, batches } = this.others.get(table.plan.table.name)!;
      const inspect = this.open(table);
      table.beginPart({ ...header, firstLine: 1 });
      for await (const batch of batches) {
        table.absorb(await inspect(batch));
        this.tellRows();
        await table.room();
      }
      table.close();
    }
  }

  private tellRows(): undefined {
    for (const row of this.validation.run.takeRows()) this.listener.onRow(row);
  }
}
