import type { NamedType, Storage } from '../../data/data-type.js';
import type { RunIdentity } from '../../data/invalid-row.js';
import type { StoredTable } from '../../export/destination.js';
import type { Clock, Scope } from '../../expression/tree.js';
import type { Observer } from '../../rules/monitors.js';
import type { Test } from '../../rules/suite.js';
import type { LazyBuilders } from '../checks/build-check.js';
import type { KeyFinder } from '../checks/lookup-check.js';
import type { KeySet } from '../keys/key-set.js';
import type { TablePlan } from '../plan.js';
import type { TypedLayout } from '../typed/typed-check.js';
import type { KnownFailures } from './known-failures.js';

export type StoreOpener = (columns: readonly NamedType[]) => StoredTable;

export interface OutsideParent {
  readonly scope: Scope;
  readonly findKeys: KeyFinder;
}

/** How one run behaves. */
export interface RunSettings {
  readonly identity: RunIdentity;
  readonly clock: Clock;
  readonly warnError: boolean;
  readonly skipUnrunnable: boolean;
  /** Report a repeated key as soon as it is found, and not at the end. */
  readonly eager: boolean;
  /** Otherwise only the few invalid rows that the summary shows are made. */
  readonly wantsInvalidRows: boolean;
  /** Columns for ADDITIONAL_ATTRIBUTES, from the tables that have them. */
  readonly attributes: readonly string[];
  /** Bytes of keyed state to hold before spilling. */
  readonly allowance: number;
  readonly threads: number;
  readonly maskKey: string;
  /** By table: why its input can't be read, which is the error of every test that needs it. */
  readonly inputProblems?: ReadonlyMap<string, string> | undefined;
  /** With a baseline: returns the object that tells a test's known failures from its new ones. */
  readonly track?: ((test: Test) => KnownFailures) | undefined;
  /** Undefined for a test whose result rows are not stored. */
  readonly storeFor?: ((test: Test) => StoreOpener | undefined) | undefined;
  /** For a lookup whose parent is no table of the run. */
  readonly outsideParent?: ((test: Test) => OutsideParent | undefined) | undefined;
  /** Whether a table's records pass through a gate. */
  readonly isGated?: ((table: string) => boolean) | undefined;
  /** For a duplicate test: the keys of the records that were loaded before. */
  readonly acceptedKeys?: ((test: Test) => KeySet | undefined) | undefined;
  /** How the accepted records were read. A row that was skipped there may have had a key. */
  readonly acceptedNotices?: readonly string[] | undefined;
  /** A record that fails an error-severity test does not claim its keys. */
  readonly freesRejectedKeys?: boolean | undefined;
  /** For a gate whose valid side is typed: how a table's records are to be written. */
  readonly typedLayout?: ((plan: TablePlan, header: Header) => TypedLayout) | undefined;
  /** The gate writes nothing from the records as they came. */
  readonly dropsInput?: boolean | undefined;
  /** It is one window of an endless stream. */
  readonly isWindow?: boolean | undefined;
  /** A copy of every record is kept, so that the causes of failures can be sought. */
  readonly capturesRecords?: boolean | undefined;
  /** With a history: each table is profiled, and this judges its monitors. */
  readonly observe?: Observer | undefined;
  /** The caller takes each invalid row as an object. */
  readonly wantsObjects?: boolean | undefined;
  readonly builders: LazyBuilders;
}

/** What is known of a table's first part before any record is read. */
export interface Header {
  /** The path, or the stream's name. */
  readonly name: string;
  /** Undefined for JSON and objects. */
  readonly columns: readonly NamedType[] | undefined;
  /** What the input itself calls each column. */
  readonly writtenNames?: readonly string[] | undefined;
  readonly nestedColumns?: readonly NamedType[] | undefined;
  readonly partitionColumns?: readonly string[] | undefined;
  /** By column. */
  readonly storages?: readonly (Storage | undefined)[] | undefined;
  /** How the header was found. They may say why a column is missing. */
  readonly notices?: readonly string[] | undefined;
}
