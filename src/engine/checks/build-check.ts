import { TestError } from '../../data/errors.js';
import type { Scope } from '../../expression/tree.js';
import type { AggregateShape, JsonSchemaShape, LookupShape } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import type { EncodedKeys } from '../keys/key-encoder.js';
import type { KeyLog } from '../keys/key-log.js';
import { dataTypeCheck, wellFormedCheck } from './built-in-checks.js';
import { type BatchKeeper, captureCheck } from './capture-check.js';
import type { Check, CheckBuilder, TablePlan } from './check.js';
import { customCheck } from './custom-check.js';
import { duplicateCheck } from './duplicate-check.js';
import { feedCheck, type RowConsumer } from './feed-check.js';
import { type LookupLinks, type LookupParent, lookupCheck } from './lookup-check.js';
import { childKeysCheck, parentKeysCheck } from './lookup-keys.js';
import { rowCheck } from './row-check.js';
import { spelledTypeCheck } from './spelled-type-check.js';

/** One thing to do with each batch of a table, as plain data. */
export type Job =
  | { readonly kind: 'well-formed' }
  | { readonly kind: 'data-type'; readonly test: Test; readonly column: string }
  | { readonly kind: 'test'; readonly test: Test }
  | { readonly kind: 'lookup'; readonly test: Test; readonly shape: LookupShape; readonly parent: LookupParent }
  | { readonly kind: 'parent-keys'; readonly shape: LookupShape; readonly child: Scope }
  | { readonly kind: 'child-keys'; readonly test: Test; readonly shape: LookupShape; readonly parent: Scope }
  | { readonly kind: 'capture' }
  | { readonly kind: 'feed' };

/** What a job's tally is joined to. A worker runs no tally, and so has none. */
export interface JobLinks extends LookupLinks {
  readonly parentKeys?: Pick<KeyLog, 'append'>;
  readonly childKeys?: (keys: EncodedKeys) => void;
  readonly consumer?: RowConsumer;
  readonly keep?: BatchKeeper;
}

/** The checks that are loaded only when a test needs them. A caller that can't wait for that puts them here itself. */
export const lazyBuilders: {
  aggregate?: CheckBuilder<AggregateShape>;
  jsonSchema?: CheckBuilder<JsonSchemaShape>;
} = {};

export async function loadBuilder({ shape }: Test): Promise<void> {
  if (shape.kind === 'aggregate')
    lazyBuilders.aggregate ??= (await import('./aggregate/aggregate-check.js')).aggregateCheck;
  if (shape.kind === 'json-schema')
    lazyBuilders.jsonSchema ??= (await import('./json-schema/json-schema-check.js')).jsonSchemaCheck;
}

export async function buildCheck(job: Job, plan: TablePlan, links: JobLinks = {}): Promise<Check> {
  if (job.kind === 'test') await loadBuilder(job.test);
  return buildLoadedCheck(job, plan, links);
}

export function buildLoadedCheck(job: Job, plan: TablePlan, links: JobLinks = {}): Check {
  switch (job.kind) {
    case 'well-formed':
      return wellFormedCheck(plan);
    case 'data-type':
      return dataTypeCheck(job.column, job.test, plan);
    case 'lookup':
      return lookupCheck(job.shape, job.test, plan, job.parent, links);
    case 'parent-keys':
      return parentKeysCheck(job.shape, job.child, plan, links.parentKeys);
    case 'child-keys':
      return childKeysCheck(job.shape, job.test, job.parent, plan, links.childKeys);
    case 'capture':
      return captureCheck(plan, links.keep);
    case 'feed':
      return feedCheck(plan, links.consumer);
    case 'test':
      return testCheck(job.test, plan);
  }
}

function testCheck(test: Test, plan: TablePlan): Check {
  const { shape } = test;
  if (shape.kind === 'columns' && shape.expects.kind === 'type') return spelledTypeCheck(shape.expects, test, plan);
  switch (shape.kind) {
    case 'row':
      return rowCheck(shape, test, plan);
    case 'duplicate':
      return duplicateCheck(shape, test, plan);
    case 'aggregate':
      return lazyBuilders.aggregate!(shape, test, plan);
    case 'custom':
      return customCheck(shape, test, plan);
    case 'json-schema':
      return lazyBuilders.jsonSchema!(shape, test, plan);
    default:
      throw new TestError(`A test of the kind '${shape.kind}' does not run batch by batch.`);
  }
}
