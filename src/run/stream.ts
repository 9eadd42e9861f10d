import type { Batch } from '../data/batch.js';
import { asOwnFault, TestError } from '../data/errors.js';
import { KeyGatherer } from '../engine/keys/key-gatherer.js';
import type { KeySet } from '../engine/keys/key-set.js';
import { SpillingKeyTable } from '../engine/keys/spilling-key-table.js';
import type { Wait } from '../engine/pull.js';
import { Scratch } from '../engine/spill/scratch.js';
import { ReadingNotices } from '../engine/state/reading-notices.js';
import { requireDistinctNames } from '../engine/state/repeated-names.js';
import { Run } from '../engine/state/run.js';
import type { Header, OutsideParent, RunSettings } from '../engine/state/settings.js';
import { planTable } from '../engine/state/table-plan.js';
import type { Span } from '../engine/windows/span.js';
import { newWindowId } from '../engine/windows/span.js';
import type { Scope } from '../expression/tree.js';
import type { Input } from '../formats/input.js';
import { batchesOf } from '../formats/read-batches.js';
import type { LookupShape } from '../rules/shape.js';
import type { Suite, Table, Test } from '../rules/suite.js';
import { tableNamed, tablesReadBy } from '../rules/suite.js';
import type { AcceptedKeys } from './accepted/accepted-keys.js';
import { newIdentity } from './defaults.js';
import type { TableInputs } from './inputs/table-inputs.js';

/** The share of the allowance for the keys of all a stream's parents. */
export const PARENTS_SHARE = 0.5;

export interface ParentContext {
  readonly table: Table;
  /** The stream's lookups into it, which may be none. */
  readonly lookups: readonly LookupShape[];
  readonly child: Scope;
  readonly settings: RunSettings;
  /** Its share of the allowance. */
  readonly share: number;
  /** Aborts when the stream is released. */
  readonly signal: AbortSignal;
}

/** A table that a stream's tests refer to. It outlasts the stream's windows. */
export interface Parent {
  /** The stream's records wait until it has finished. */
  load(context: ParentContext): Wait;
  /** Call it only after `load` has finished. */
  lookUp(shape: LookupShape): OutsideParent;
  /** Its records, for a SQL test. Absent for a parent that can't list them all. */
  contents?(): Contents;
  /** What was amiss in reading it. No test of its own runs in a stream, so nothing else would tell. */
  readonly notices?: ReadonlySet<string>;
}

export interface Contents {
  readonly header: Header;
  readonly batches: Iterable<Batch> | AsyncIterable<Batch>;
}

/** A parent's keys at one moment, for each lookup into it. */
export class ParentSnapshot {
  readonly scope: Scope;
  readonly gatherers: ReadonlyMap<LookupShape, KeyGatherer>;
  private readonly tables: readonly SpillingKeyTable[];

  /** @param scratch Takes the keys that outgrow its allowance. Without it, all are held in memory. */
  constructor({ table, lookups, child, settings }: ParentContext, header: Header, scratch?: Scratch) {
    const plan = planTable(table, header, settings);
    this.scope = plan.scope;
    this.tables = scratch ? lookups.map(() => new SpillingKeyTable(scratch, scratch.allowance / lookups.length)) : [];
    this.gatherers = new Map(lookups.map((shape, at) => [shape, new KeyGatherer(shape, child, plan, this.tables[at])]));
  }

  /** Call it once it has all its keys. */
  compact(): void {
    for (const table of this.tables) table.compact();
  }

  keysOf(shape: LookupShape): KeySet {
    const gatherer = this.gatherers.get(shape);
    if (gatherer === undefined) throw new TestError(`The keys of ${this.scope.table} were not read.`);
    return gatherer.keys();
  }
}

/** A parent's share of the memory, with files that are closed when the signal aborts. */
export function parentScratch({ settings, share }: ParentContext, signal?: AbortSignal): Scratch {
  const scratch = new Scratch(settings.allowance * share);
  signal?.addEventListener('abort', () => scratch.release());
  return scratch;
}

/** A parent in files, which are read once, before the first record. */
export class FileParent implements Parent {
  readonly notices = new Set<string>();
  private header!: Header;
  private snapshot!: ParentSnapshot;
  private signal!: AbortSignal;

  constructor(private readonly inputs: TableInputs) {}

  load(context: ParentContext): Promise<void> {
    return this.readKeys(context).catch((error: unknown) => {
      throw asOwnFault(error);
    });
  }

  private async readKeys(context: ParentContext): Promise<void> {
    this.signal = context.signal;
    this.header = await this.inputs.header();
    this.snapshot = new ParentSnapshot(context, this.header, parentScratch(context, context.signal));
    if (context.lookups.length === 0) return;
    for await (const batch of this.batches()) for (const keys of this.snapshot.gatherers.values()) keys.add(batch);
    this.snapshot.compact();
  }

  lookUp(shape: LookupShape): OutsideParent {
    return { scope: this.snapshot.scope, findKeys: () => this.snapshot.keysOf(shape) };
  }

  contents(): Contents {
    return { header: this.header, batches: this.batches() };
  }

  private async *batches(): AsyncGenerator<Batch> {
    try {
      for await (const input of this.inputs.parts()) yield* this.batchesOfPart(input);
    } finally {
      await this.inputs.close();
    }
  }

  private async *batchesOfPart(input: Input): AsyncGenerator<Batch> {
    requireDistinctNames(
      input,
      [...this.snapshot.gatherers.values()].flatMap(({ columns }) => columns),
    );
    const signs = new ReadingNotices();
    const place = { path: input.name, firstLine: input.firstLine, firstRecord: 1, sheet: input.sheet };
    let malformed = 0;
    for await (const batch of batchesOf(input)) {
      this.signal.throwIfAborted();
      signs.addSuspicions(batch, place);
      malformed += batch.malformed.length;
      place.firstLine += batch.lineCount;
      place.firstRecord += batch.length;
      yield batch;
    }
    for (const notice of [...input.notices, ...signs.list()]) this.notices.add(notice);
    if (malformed > 0) {
      this.notices.add(
        `${input.name}: lookups skipped ${malformed} malformed record${malformed === 1 ? '' : 's'}. To see them, test the files without --window.`,
      );
    }
  }
}

/** The one table whose records stream in, with its tests and the parents that they refer to. */
export interface Stream {
  readonly suite: Suite;
  readonly table: string;
  readonly header: Header;
  readonly tests: readonly Test[];
  /** Each window gets its own identity and clock. */
  readonly settings: RunSettings;
  readonly parents: ReadonlyMap<string, Parent>;
  readonly accepted?: AcceptedKeys | undefined;
  readonly window?: Span | undefined;
  /** It is a whole file, whose repeated keys can wait for its end, where they are found sooner. */
  readonly isWhole?: boolean | undefined;
}

/** The run of a stream's next window, or of the whole stream. Its parents must have been loaded. */
export function openWindow(stream: Stream): Run {
  const { suite, table, header, tests, window, parents } = stream;
  const identity = window ? { ...newIdentity(suite), processingId: newWindowId() } : newIdentity(suite);
  const headers = new Map([...queriedParents(stream)].map(([name, contents]) => [name, contents.header])).set(
    table,
    header,
  );
  const notices = [...suite.notices, ...[...parents.values()].flatMap((parent) => [...(parent.notices ?? [])])];
  return new Run({ ...suite, notices }, tests, headers, {
    ...stream.settings,
    identity,
    clock: { ...stream.settings.clock, now: identity.startedAt.getTime() },
    eager: !stream.isWhole,
    isWindow: window !== undefined,
    outsideParent: outsideParents(parents),
    acceptedKeys: stream.accepted?.keysOf,
    acceptedNotices: stream.accepted?.notices,
  });
}

/** The parents that SQL tests read whole. */
export function queriedParents({ table, tests, parents }: Stream): Map<string, Contents> {
  const names = new Set(tests.filter(({ shape }) => shape.kind === 'query').flatMap(tablesReadBy));
  return new Map(
    [...names].flatMap((name) => {
      const contents = name === table ? undefined : parents.get(name)?.contents?.();
      return contents ? [[name, contents] as const] : [];
    }),
  );
}

/** Loads the parents and the accepted records, for which the stream's own records wait. */
export function loadParents(stream: Stream, signal: AbortSignal): Wait {
  const { suite, table, header, tests, settings, parents, accepted } = stream;
  const plan = planTable(tableNamed(suite, table), header, settings);
  const child = plan.scope;
  const loads = [...parents].flatMap(([name, parent]) => {
    const lookups = tests.flatMap(({ shape }) =>
      shape.kind === 'lookup' && shape.parent.table === name ? [shape] : [],
    );
    return (
      parent.load({
        table: tableNamed(suite, name),
        lookups,
        child,
        settings,
        share: PARENTS_SHARE / parents.size,
        signal,
      }) ?? []
    );
  });
  if (accepted) {
    signal.addEventListener('abort', () => accepted.release());
    loads.push(accepted.load(plan, tests, signal));
  }
  return loads.length === 0 ? undefined : Promise.all(loads).then(() => {});
}

export function outsideParents(parents: Stream['parents']): RunSettings['outsideParent'] {
  return ({ shape }) => (shape.kind === 'lookup' ? parents.get(shape.parent.table)?.lookUp(shape) : undefined);
}
