import { isObservable, type Observable } from 'rxjs';
import { messageOf, RowgateError, TestError } from '../../data/errors.js';
import { refuseUrlAsPath } from '../../databases/url.js';
import type { KeySet } from '../../engine/keys/key-set.js';
import type { Wait } from '../../engine/pull.js';
import type { OutsideParent } from '../../engine/state/settings.js';
import type { Scope } from '../../expression/tree.js';
import type { LookupShape } from '../../rules/shape.js';
import type { Table } from '../../rules/suite.js';
import { TableInputs } from '../inputs/table-inputs.js';
import type { Contents, Parent, ParentContext } from '../stream.js';
import { FileParent, type ParentSnapshot, parentScratch } from '../stream.js';
import type { KeyLookup, Reference } from './reference.js';
import {
  batchesOf,
  collect,
  fieldOf,
  headerOf,
  isCollection,
  isIterable,
  listOf,
  snapshotOf,
  streamedSnapshot,
} from './snapshots.js';

export interface ReferenceHost {
  readonly timezone: string;
  /** The stream's table has a masked column, which the caller's own messages might quote. */
  readonly masked: boolean;
  /** Applies a change after the records received so far have been checked. */
  afterRecords(change: () => void): void;
}

/**
 * Gives a new parent for each subscription. An iterable is read only once, since it may be a generator.
 * @param isQueried Its records are needed, and not only one table's keys, as when a SQL test reads it.
 */
export function parentFactory(table: Table, reference: Reference, isQueried: boolean): (host: ReferenceHost) => Parent {
  if (typeof reference === 'string') {
    refuseUrlAsPath(reference, `To look keys up in a database, make references.${table.name} a function.`);
    return ({ timezone }) => new FileParent(new TableInputs(table, [reference], {}, timezone));
  }
  if (typeof reference === 'function') return (host) => new AskedParent(reference, host);
  if (isObservable(reference)) return (host) => new ChangingParent(reference, host);
  if (!isIterable(reference) && !(Symbol.asyncIterator in Object(reference))) {
    throw new RowgateError(
      `references.${table.name} must be a path, an iterable, an Observable of iterables or a function.`,
    );
  }
  if (!isQueried && !isCollection(reference)) {
    const parent = new StreamedParent(reference);
    return () => parent;
  }
  let items: unknown[] | Promise<unknown[]> | undefined;
  const read = (): NonNullable<typeof items> =>
    (items ??= isIterable(reference) ? listOf(reference) : collect(reference));
  return () => new FixedParent(read);
}

/** Whether it is read whole, once, before the first record. */
export function isFixed(reference: Reference | undefined): boolean {
  return reference !== undefined && typeof reference !== 'function' && !isObservable(reference);
}

/** Why a SQL test can't run on any other reference. */
export function needsRecords(table: string): string {
  return `It runs as SQL, so references.${table} must be a file or an iterable.`;
}

function failure(what: string, error: unknown, { masked }: ReferenceHost): TestError {
  return new TestError(masked ? `${what}.` : `${what}: ${messageOf(error)}`);
}

class FixedParent implements Parent {
  private context!: ParentContext;
  private items!: readonly unknown[];
  private snapshot!: ParentSnapshot;

  constructor(private readonly read: () => unknown[] | Promise<unknown[]>) {}

  load(context: ParentContext): Wait {
    const take = (items: unknown[]): undefined => {
      this.context = context;
      this.items = items;
      this.snapshot = snapshotOf(items, context, parentScratch(context, context.signal));
    };
    const items = this.read();
    return items instanceof Promise ? items.then(take) : take(items);
  }

  lookUp(shape: LookupShape): OutsideParent {
    return { scope: this.snapshot.scope, findKeys: () => this.snapshot.keysOf(shape) };
  }

  contents(): Contents {
    return { header: headerOf(this.context), batches: batchesOf(this.items, this.context) };
  }
}

/** Its keys serve every subscription, so they last as long as the operator. */
class StreamedParent implements Parent {
  private reading: ParentSnapshot | Promise<ParentSnapshot> | undefined;
  private snapshot!: ParentSnapshot;

  constructor(private readonly items: Iterable<unknown> | AsyncIterable<unknown>) {}

  load(context: ParentContext): Wait {
    const take = (snapshot: ParentSnapshot): undefined => {
      this.snapshot = snapshot;
    };
    this.reading ??= streamedSnapshot(this.items, context, parentScratch(context));
    return this.reading instanceof Promise ? this.reading.then(take) : take(this.reading);
  }

  lookUp(shape: LookupShape): OutsideParent {
    return { scope: this.snapshot.scope, findKeys: () => this.snapshot.keysOf(shape) };
  }
}

class ChangingParent implements Parent {
  private scope!: Scope;
  private state: ParentSnapshot | TestError | undefined;

  constructor(
    private readonly snapshots: Observable<unknown>,
    private readonly host: ReferenceHost,
  ) {}

  load(context: ParentContext): Wait {
    const { name } = context.table;
    this.scope = snapshotOf([], context).scope;
    let wake: (() => void) | undefined;
    const swap = (state: ParentSnapshot | TestError): void => {
      const change = (): void => {
        this.state = state;
      };
      if (this.state === undefined) change();
      else this.host.afterRecords(change);
      wake?.();
    };
    const fail = (error: unknown): void => swap(failure(`The snapshots of ${name} failed`, error, this.host));
    const subscription = this.snapshots.subscribe({
      next(items) {
        try {
          swap(snapshotOf(listOf(items), context));
        } catch (error) {
          fail(error);
        }
      },
      error: fail,
      complete: () => this.state ?? swap(new TestError(`The snapshots of ${name} ended before the first.`)),
    });
    context.signal.addEventListener('abort', () => subscription.unsubscribe());
    if (this.state !== undefined) return undefined;
    return new Promise((resolve) => {
      wake = resolve;
    });
  }

  lookUp(shape: LookupShape): OutsideParent {
    const findKeys = (): KeySet => {
      if (this.state instanceof TestError) throw this.state;
      return this.state!.keysOf(shape);
    };
    return { scope: this.scope, findKeys };
  }
}

class AskedParent implements Parent {
  private context!: ParentContext;
  private empty!: ParentSnapshot;

  constructor(
    private readonly ask: KeyLookup,
    private readonly host: ReferenceHost,
  ) {}

  load(context: ParentContext): undefined {
    this.context = context;
    this.empty = snapshotOf([], context);
  }

  lookUp(shape: LookupShape): OutsideParent {
    const { ask, context, empty, host } = this;
    const answer = async (keys: unknown[]): Promise<KeySet> => {
      let items: unknown[];
      try {
        items = listOf(await ask(keys, { field: fieldOf(shape), signal: context.signal }));
      } catch (error) {
        throw failure(`The lookup in ${context.table.name} failed`, error, host);
      }
      return snapshotOf(items, { ...context, lookups: [shape] }).keysOf(shape);
    };
    return {
      scope: empty.scope,
      findKeys(wanted) {
        const keys = wanted();
        return keys.length === 0 ? empty.keysOf(shape) : answer(keys);
      },
    };
  }
}
