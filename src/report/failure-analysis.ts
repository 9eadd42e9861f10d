import type { MonoTypeOperatorFunction } from 'rxjs';
import { type BadValueReader, badValueReader } from '../causes/bad-value-reader.js';
import { BadValues } from '../causes/bad-values.js';
import type { BadValue } from '../causes/cause.js';
import type { ExplanationWithSpread } from '../causes/find-causes.js';
import { TableFailures } from '../causes/table-failures.js';
import { evidenceAt } from '../engine/evidence/failures.js';
import type { Message } from '../engine/messages.js';
import type { Wait } from '../engine/pull.js';
import { waitFor } from '../engine/pull.js';
import type { Run } from '../engine/state/run.js';
import type { TestRows } from '../engine/state/test-rows.js';
import type { TestState } from '../engine/state/test-state.js';
import type { TestResult } from '../verdict/summary.js';
import type { ReportedTest } from './html/report.js';
import { RowSample } from './html/row-sample.js';

/** A sink that tells afterwards what each test's failures have in common, and their most frequent values. */
export class FailureAnalysis {
  private readonly tables = new Map<string | null, TableFailures>();
  private readonly findings = new Map<TestState, ExplanationWithSpread>();
  private readonly samples = new Map<TestState, RowSample>();
  private readonly values = new Map<TestState, readonly BadValue[]>();
  private readonly readers = new Map<TestState, BadValueReader>();
  private badValues!: BadValues<TestState>;
  private reported: readonly TestState[] = [];

  constructor(private readonly keepsSamples: boolean) {}

  /** For a run that `capturesRecords` and `wantsInvalidRows`. It changes none of its results. */
  operator(pace: () => Wait): MonoTypeOperatorFunction<Message> {
    return waitFor((message) => {
      const { run } = message;
      if (message.kind === 'run-start') {
        for (const table of run.tables) this.tables.set(table.plan.table.name, new TableFailures(table, run.scratch));
        this.badValues = new BadValues(run.scratch);
      }
      if (message.kind === 'batch') this.tables.get(message.table.plan.table.name)!.keep(message.result, message.place);
      for (const rows of message.rows ?? []) this.add(rows, run);
      return message.kind === 'summary' ? this.finish(run, pace) : undefined;
    });
  }

  private add(rows: TestRows, run: Run): void {
    const { failures, tests, place } = rows;
    for (let index = 0; index < rows.length; index++) {
      const state = tests[failures.checks[index]!]!;
      const evidence = evidenceAt(failures, index)!;
      const { table, shape } = state.test;
      if (place.firstIndex !== undefined && !state.wholeTable && table !== null) {
        this.tables.get(table)?.fail(state, place.firstIndex + failures.rows[index]!);
        if (!this.readers.has(state)) this.readers.set(state, badValueReader(shape, run.table(table).plan));
        const bad = this.readers.get(state)!(evidence);
        if (bad) this.badValues.add(state, bad.column, bad.value);
      }
      if (!this.keepsSamples) continue;
      if (!this.samples.has(state)) this.samples.set(state, new RowSample());
      this.samples.get(state)!.add(rows.sampleAt(index, evidence));
    }
  }

  private async finish(run: Run, pace: () => Wait): Promise<void> {
    this.reported = run.reported();
    for (const state of this.reported) if (state.running) this.values.set(state, this.badValues.mostFrequent(state));
    this.badValues.release();
    for (const table of this.tables.values()) {
      for (const [state, finding] of await table.findings(pace)) if (state.running) this.findings.set(state, finding);
    }
  }

  /** Goes by place, since two tests may share a name. */
  join(results: readonly TestResult[]): ReportedTest[] {
    return results.map((result, place) => {
      const state = this.reported[place];
      const [explanation, sample] = [state && this.findings.get(state), state && this.samples.get(state)];
      return { result, explanation, sample, values: (state && this.values.get(state)) ?? [] };
    });
  }
}
