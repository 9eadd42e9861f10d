import { Subject } from 'rxjs';
import type { InvalidRow } from '../../data/invalid-row.js';
import type { ExportSink } from '../../export/destination.js';
import type { Outlet } from '../../gate/outlet.js';
import { refuseBrokenTests } from '../../gate/verdicts.js';
import type { Status } from '../../verdict/summary.js';
import { batchesOf } from '../batches-of.js';
import type { TableInputs } from '../inputs/table-inputs.js';
import type { RunOptions, RunOutcome } from '../options.js';
import { pace } from '../pace.js';
import { type LiveListener, LiveRun, type LiveSpec } from './live-run.js';
import type { Wait } from './turns.js';

const STATUSES: readonly Status[] = ['pass', 'warn', 'fail', 'error'];

/** Pulls a table's files, or standard input, through a live run. */
export class WindowedInput {
  /** What an input could only tell at its end, when the last window may have closed. */
  readonly lateNotices: string[] = [];
  private readonly rows = new Subject<InvalidRow>();
  private live: LiveRun | undefined;
  private worst: RunOutcome | undefined;
  private fail!: (error: unknown) => void;

  constructor(
    private readonly inputs: TableInputs,
    private readonly sink: ExportSink | undefined,
    private readonly outlet: Outlet | undefined,
    private readonly options: RunOptions,
  ) {}

  /** Gives the outcome of the first of the worst windows. */
  async run(spec: Omit<LiveSpec, 'header'>): Promise<RunOutcome> {
    const { signal } = this.options;
    const abort = (): void => this.fail(signal?.reason);
    try {
      return await new Promise((resolve, reject) => {
        this.fail = reject;
        signal?.throwIfAborted();
        signal?.addEventListener('abort', abort);
        const exported = this.sink ? this.rows.pipe(this.sink.operator) : this.rows;
        exported.subscribe({ error: reject, complete: () => resolve(this.worst!) });
        this.read(spec).then(() => this.rows.complete(), reject);
      });
    } catch (error) {
      this.live?.turns.stop();
      // What was found before the stream was cut short is still evidence.
      await this.sink?.durable().catch(() => {});
      throw error;
    } finally {
      signal?.removeEventListener('abort', abort);
      await this.live?.release();
    }
  }

  private async read(spec: Omit<LiveSpec, 'header'>): Promise<void> {
    const { inputs, outlet, options } = this;
    const header = await inputs.header();
    options.signal?.throwIfAborted();
    const live = new LiveRun({ ...spec, header }, this.listener());
    this.live = live;
    const room = pace([], options.signal);
    const inTurn = async (task: () => Wait): Promise<void> => {
      live.turns.add(task);
      await live.turns.idle();
      await room();
      if (live.turns.stopped) throw new Error('The run has stopped.');
    };
    let isFirst = true;
    for await (const input of inputs.parts(undefined)) {
      const { name, columns, nestedColumns, firstLine } = input;
      const part = { name, columns, nestedColumns, firstLine };
      await inTurn(() => (isFirst ? live.start(part) : live.beginPart(part)));
      isFirst = false;
      await inTurn(() => outlet?.begin(input));
      const early = [...input.notices];
      for (const notice of early) live.notice(notice);
      for await (const batch of batchesOf(input)) await inTurn(() => live.pushBatch(batch));
      this.lateNotices.push(...input.notices.filter((notice) => !early.includes(notice)));
    }
    await inTurn(() => live.end());
  }

  private listener(): LiveListener {
    const { sink, outlet, options } = this;
    return {
      onRow: (row) => this.rows.next(row),
      room: () => sink?.room(),
      async onSifted(batch, { failures, errors }, { firstLine }) {
        refuseBrokenTests(errors);
        // No record moves on before the evidence against its batch is safe.
        await sink?.durable();
        await outlet?.write(batch, failures, firstLine);
      },
      onOutcome: async (outcome) => {
        const rank = ({ summary }: RunOutcome): number => STATUSES.indexOf(summary.status);
        if (this.worst === undefined || rank(outcome) > rank(this.worst)) this.worst = outcome;
        await sink?.durable();
        await options.onWindow?.(outcome);
      },
      onError: (error) => this.fail(error),
    };
  }
}
