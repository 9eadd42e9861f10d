import type { NamedType } from '../data/data-type.js';
import type { Scope } from '../expression/tree.js';
import type { Table } from '../rules/suite.js';

/** What a table's checks are built from. It is plain data, so that every thread builds the same ones. */
export interface TablePlan {
  readonly table: Table;
  readonly scope: Scope;
  /** Tell a repeated key as soon as it is met, and not at the end. */
  readonly eager: boolean;
  /** Its records pass through a gate, which must know of each failure while its batch is at hand. */
  readonly isGated?: boolean | undefined;
  /** That gate needs the records as they came. */
  readonly keepsInput?: boolean | undefined;
  /** Which records repeat a key depends on more than their keys: on accepted records, or on which are held back. */
  readonly hasKeyClaims?: boolean | undefined;
  readonly freesRejectedKeys?: boolean | undefined;
  /** It is one window of an endless stream. */
  readonly isWindow?: boolean | undefined;
  /** Keys the hash that stands for a masked key column. */
  readonly maskKey: string;
  /** Evidence carries its `identity`, for a baseline. */
  readonly identifies?: boolean | undefined;
}

export interface ResultColumn extends NamedType {
  /** Only `fail_calc` sees it. Such columns come last. */
  readonly hidden?: boolean;
  /** It shows the value of a masked column, so it is withheld when stored. */
  readonly masked?: boolean;
}
