import { TestError } from '../../data/errors.js';
import type { Scope } from '../../expression/tree.js';
import type { LookupShape } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import type { Check, TablePlan } from '../check.js';
import type { KeyLog } from '../keys/key-log.js';
import type { KeySet } from '../keys/key-set.js';
import { dataTypeCheck, wellFormedCheck } from './built-in-checks.js';
import { customCheck } from './custom-check.js';
import { duplicateCheck } from './duplicate-check.js';
import { feedCheck, type RowConsumer } from './feed-check.js';
import { type LookupParent, lookupCheck } from './lookup-check.js';
import { parentKeysCheck } from './lookup-keys.js';
import { rowCheck } from './row-check.js';
import { spelledTypeCheck } from './spelled-type-check.js';

/** One thing to do with each batch of a table, as plain data. */
export type Job =
  | { readonly kind: 'well-formed' }
  | { readonly kind: 'data-type'; readonly test: Test; readonly column: string }
  | { readonly kind: 'test'; readonly test: Test }
  | { readonly kind: 'lookup'; readonly test: Test; readonly shape: LookupShape; readonly parent: LookupParent }
  | { readonly kind: 'parent-keys'; readonly shape: LookupShape; readonly child: Scope }
  | { readonly kind: 'feed' };

/** What a job's tally is joined to. A worker runs no tally, and so has none. */
export interface JobLinks {
  readonly keysAtEnd?: () => KeySet;
  readonly parentKeys?: KeyLog;
  readonly consumer?: RowConsumer;
}

export async function buildCheck(job: Job, plan: TablePlan, links: JobLinks = {}): Promise<Check> {
  switch (job.kind) {
    case 'well-formed':
      return wellFormedCheck(plan);
    case 'data-type':
      return dataTypeCheck(job.column, job.test, plan);
    case 'lookup':
      return lookupCheck(job.shape, job.test, plan, job.parent, links.keysAtEnd);
    case 'parent-keys':
      return parentKeysCheck(job.shape, job.child, plan, links.parentKeys);
    case 'feed':
      return feedCheck(plan, links.consumer);
    case 'test':
      return testCheck(job.test, plan);
  }
}

async function testCheck(test: Test, plan: TablePlan): Promise<Check> {
  const { shape } = test;
  if (shape.kind === 'columns' && shape.expects.kind === 'type') return spelledTypeCheck(shape.expects, test, plan);
  switch (shape.kind) {
    case 'row':
      return rowCheck(shape, test, plan);
    case 'duplicate':
      return duplicateCheck(shape, test, plan);
    case 'aggregate':
      return (await import('./aggregate/aggregate-check.js')).aggregateCheck(shape, test, plan);
    case 'custom':
      return customCheck(shape, test, plan);
    case 'json-schema':
      return (await import('./json-schema/json-schema-check.js')).jsonSchemaCheck(shape, test, plan);
    default:
      throw new TestError(`A test of the kind '${shape.kind}' does not run batch by batch.`);
  }
}
