import { type MonoTypeOperatorFunction, pipe, identity as unchanged } from 'rxjs';
import { RowgateError } from '../data/errors.js';
import type { Message } from '../engine/messages.js';
import { acknowledge, waitFor } from '../engine/pull.js';
import type { Run } from '../engine/state/run.js';
import type { RunSettings } from '../engine/state/settings.js';
import type { ExportSink, Store } from '../export/destination.js';
import { isStream } from '../export/files/output.js';
import type { Paths } from '../export/files/refuse-overwrites.js';
import type { GateOutputs } from '../gate/gate-outputs.js';
import type { Suite, Test } from '../rules/suite.js';
import type { Summary } from '../verdict/summary.js';
import type { Assignment } from './inputs/assign-inputs.js';
import { fileOf } from './inputs/find-files.js';
import type { CommandOptions } from './options.js';
import { pace } from './pace.js';
import { replacedRows } from './replaced-rows.js';
import { refuseSharedAliases, StoredFailuresPlan, type StoredInputs, storageOf } from './stored-failures.js';

const DEFAULT_STORE = 'target';

/**
 * The end of the pipeline for a run on files, with or without windows: the export, the gate, the stored failures and the
 * history. Each is undefined unless it was asked for.
 */
export class Sinks {
  gate: GateOutputs | undefined;
  private split: MonoTypeOperatorFunction<Message> | undefined;
  private export: ExportSink | undefined;
  private store: Store | undefined;
  private stored: StoredFailuresPlan | undefined;
  private readonly isEndless: boolean;

  constructor(
    private readonly suite: Suite,
    private readonly assignment: Assignment,
    private readonly options: CommandOptions,
  ) {
    this.isEndless = options.window !== undefined;
  }

  /** The files that the run reads, and those that it writes besides the gate's. */
  paths(): Paths {
    const { suite, assignment, options } = this;
    const others = [suite.path, options.baseline, options.accepted, ...Object.values(options.references ?? {})];
    const rules = others.filter((file) => typeof file === 'string');
    return {
      inputs: [...[...assignment.parts.values()].flat().map(fileOf), ...rules],
      outputs: [...(typeof options.export === 'string' ? [options.export] : []), ...(options.otherOutputs ?? [])],
    };
  }

  /**
   * Refuses any destination that can't be written, before a record is read.
   * @param tests Those that will run.
   */
  async open(tests: readonly Test[], timezone: string, canReread: StoredInputs['canReread']): Promise<void> {
    await this.options.runHistory?.load(tests);
    await this.openGate(timezone);
    await this.openExport();
    await this.openStore(tests, canReread);
  }

  get storeFor(): RunSettings['storeFor'] {
    return this.stored?.storeFor;
  }

  /** @param conclude Gets each run's summary. In a stream, the window's export and stored failures are durable by then. */
  operator(conclude: (run: Run, summary: Summary) => unknown): MonoTypeOperatorFunction<Message> {
    const { export: sink, store, stored, split, isEndless } = this;
    const { analysis, signal, publication, runHistory } = this.options;
    const finishRun = async (run: Run, counted: Summary): Promise<void> => {
      const summary = stored?.addViews(counted, run.reported()) ?? counted;
      if (isEndless) await store?.commitWindow();
      if (isEndless) await this.gate?.commitWindow();
      await runHistory?.record(summary, run.observations, run.settings.identity, isEndless ? undefined : publication);
      await conclude(run, summary);
      // Before the export, since stored failures are replaced: if only they are published, a retry doubles nothing.
      if (!isEndless) await store?.commit(publication);
    };
    // In a stream, no record passes the gate and no window is reported until the invalid rows before it are durable.
    const needsEvidence = ({ kind }: Message): boolean => kind === 'summary' || (kind === 'batch' && Boolean(split));
    return pipe(
      sink?.operatorFor<Message>(({ rows }) => rows) ?? unchanged,
      sink && isEndless ? waitFor((message) => (needsEvidence(message) ? sink.durable() : undefined)) : unchanged,
      split ?? unchanged,
      analysis?.operator(pace([], signal)) ?? unchanged,
      waitFor((message: Message) => (message.kind === 'summary' ? finishRun(message.run, message.summary) : undefined)),
      // A stream handles its signal before the sinks, so that it can still `keepEvidence`.
      waitFor<Message>(pace([sink, store], isEndless ? undefined : signal)),
      acknowledge(),
    );
  }

  /** Commits the invalid rows that a stream found before it was cut short. */
  async keepEvidence(): Promise<void> {
    await this.export?.durable().catch(() => {});
  }

  /** Whether a stream has committed rows to its export. They stand even if it fails, so a retry would double them. */
  get hasCommittedRows(): boolean {
    const { export: destination } = this.options;
    return Boolean(this.export?.writtenRows) && !(typeof destination === 'string' && isStream(destination));
  }

  /** Closes the export and the store, and drops whatever they have not committed. */
  async abort(): Promise<void> {
    await Promise.allSettled([this.export?.abort(), this.store?.abort()]);
  }

  private async openGate(timezone: string): Promise<void> {
    const { options } = this;
    if ((options.valid ?? options.invalid) === undefined) return;
    this.gate = new (await import('../gate/gate-outputs.js')).GateOutputs(options, this.paths(), timezone);
    await this.gate.open();
    this.split = (await import('../gate/split-records.js')).splitRecords(this.gate, pace([], options.signal));
  }

  private async openExport(): Promise<void> {
    const { suite, assignment, options, isEndless } = this;
    if (options.export === undefined) return;
    if (options.export === true)
      throw new RowgateError('--export needs a destination, such as invalid.csv, unless there is a --source.');
    const { openExport } = await import('../export/open-export.js');
    this.export = await openExport(options.export, {
      name: options.exportName ?? suite.name,
      configurationId: suite.name,
      ...replacedRows(suite, assignment.tests, (table) => assignment.parts.has(table)),
      strategy: options.writeStrategy,
      keep: options.keep,
      endless: isEndless,
      publication: isEndless ? undefined : options.publication,
      schema: options.schema,
      escapeFormulas: options.escapeFormulas ?? true,
    });
  }

  private async openStore(tests: readonly Test[], canReread: StoredInputs['canReread']): Promise<void> {
    const { suite, assignment, options } = this;
    if (!tests.some((test) => storageOf(test, options))) return;
    refuseSharedAliases(tests, options);
    const { openStore } = await import('../export/open-store.js');
    const destination = typeof options.store === 'string' ? options.store : DEFAULT_STORE;
    this.store = await openStore(destination, {
      escapeFormulas: options.escapeFormulas ?? true,
      configurationId: suite.name,
    });
    this.stored = new StoredFailuresPlan(this.store, suite, { parts: assignment.parts, canReread }, options);
  }
}
