import type { Clock } from '../expression/tree.js';
import { auditSchema, type Test } from '../rules/suite.js';
import type { StoredFailures } from '../verdict/summary.js';

/** What a run in a source and a compiled script both need to know. */
export interface SqlSettings {
  /** Holds the tables and the export. */
  readonly schema: string;
  readonly clock: Clock;
  readonly maskKey: string;
  /** Columns for ADDITIONAL_ATTRIBUTES, from the tables that have them. */
  readonly attributes: readonly string[];
  readonly warnError: boolean;
  readonly skipUnrunnable: boolean;
  storageOf(test: Test): StoredFailures['kind'] | undefined;
}

export function storeTargetOf(test: Test, settings: SqlSettings): StoredFailures | undefined {
  const kind = settings.storageOf(test);
  return kind && { kind, schema: auditSchema(test, settings.schema), table: test.alias };
}

/** In a script, which has no history for a monitor. */
export function isSkipped({ shape }: Test, { skipUnrunnable }: SqlSettings): boolean {
  return shape.kind === 'monitor' || (skipUnrunnable && shape.kind === 'broken' && shape.needsMacro === true);
}
