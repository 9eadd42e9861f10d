import { TestError } from '../../data/errors.js';
import type { Scope } from '../../expression/tree.js';
import type { AggregateShape, JsonSchemaShape, LookupShape, Shape, StandardSchemaShape } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import type { TablePlan } from '../plan.js';
import type { TypedLayout, typedCheck } from '../typed/typed-check.js';
import { arrayCheck, dataTypeCheck, wellFormedCheck } from './built-in-checks.js';
import { captureCheck } from './capture-check.js';
import type { Check, CheckBuilder } from './check.js';
import { customCheck } from './custom-check.js';
import { DuplicateCheck } from './duplicate-check.js';
import { type ColumnChoice, feedCheck } from './feed-check.js';
import { inferredTypeCheck } from './inferred-type-check.js';
import type { KeyFinder } from './lookup-check.js';
import { LookupCheck, type LookupParent } from './lookup-check.js';
import { childKeysCheck, parentKeysCheck } from './lookup-keys.js';
import { rowCheck } from './row-check.js';
import { withinRecordCheck } from './within-record-check.js';

/** A check as plain data, from which any thread can build it. */
export type CheckSpec =
  | { readonly kind: 'well-formed'; readonly test: Test }
  | { readonly kind: 'data-type'; readonly test: Test; readonly column: string }
  | { readonly kind: 'element-type'; readonly test: Test; readonly column: string }
  | { readonly kind: 'array'; readonly test: Test; readonly level: string }
  | { readonly kind: 'test'; readonly test: Test }
  | { readonly kind: 'lookup'; readonly test: Test; readonly shape: LookupShape; readonly parent: LookupParent }
  | { readonly kind: 'parent-keys'; readonly shape: LookupShape; readonly child: Scope }
  | { readonly kind: 'child-keys'; readonly test: Test; readonly shape: LookupShape; readonly parent: Scope }
  | { readonly kind: 'path'; readonly path: string }
  | { readonly kind: 'capture' }
  | { readonly kind: 'profile' }
  | { readonly kind: 'typed'; readonly layout: TypedLayout }
  | { readonly kind: 'feed'; readonly columns: ColumnChoice };

/** Whether it only checks that values are of their types. A column that is absent then has none to fail it. */
export function isTypeCheck({ kind }: CheckSpec): boolean {
  return kind === 'data-type' || kind === 'element-type' || kind === 'array';
}

/** The builders that take long to load, so that only a run that needs one waits for it. */
export interface LazyBuilders {
  readonly aggregate?: CheckBuilder<AggregateShape> | undefined;
  readonly jsonSchema?: CheckBuilder<JsonSchemaShape> | undefined;
  readonly standardSchema?: CheckBuilder<StandardSchemaShape> | undefined;
  readonly typed?: typeof typedCheck | undefined;
  readonly profile?: typeof import('../profile/index.js') | undefined;
}

/**
 * @param isTyped A gate's valid side is typed.
 * @param isProfiled The run keeps a history.
 */
export async function loadBuilders(tests: readonly Test[], isTyped = false, isProfiled = false): Promise<LazyBuilders> {
  const needs = (kind: Shape['kind']): boolean => tests.some(({ shape }) => shape.kind === kind);
  return {
    typed: isTyped ? (await import('../typed/typed-check.js')).typedCheck : undefined,
    profile: isProfiled ? await import('../profile/index.js') : undefined,
    aggregate: needs('aggregate') ? (await import('./aggregate/aggregate-check.js')).aggregateCheck : undefined,
    standardSchema: needs('standard-schema')
      ? (await import('./schema/standard-schema-check.js')).standardSchemaCheck
      : undefined,
    jsonSchema: needs('json-schema') ? (await import('./json-schema/json-schema-check.js')).jsonSchemaCheck : undefined,
  };
}

/** @param findKeys For a lookup whose parent is no table of the run. */
export function buildCheck(spec: CheckSpec, plan: TablePlan, builders: LazyBuilders, findKeys?: KeyFinder): Check {
  switch (spec.kind) {
    case 'well-formed':
      return wellFormedCheck(plan);
    case 'data-type':
    case 'element-type':
      return dataTypeCheck(spec.column, spec.test, plan);
    case 'array':
      return arrayCheck(spec.level, spec.test, plan);
    case 'lookup':
      return new LookupCheck(spec.shape, spec.test, plan, spec.parent, findKeys);
    case 'parent-keys':
      return parentKeysCheck(spec.shape, spec.child, plan);
    case 'child-keys':
      return childKeysCheck(spec.shape, spec.test, spec.parent, plan);
    case 'path':
      // Reading a path is enough for its table to note whether any element has it.
      return { columns: [spec.path], resultColumns: [], takesAllElements: true, inspect: () => undefined };
    case 'capture':
      return captureCheck(plan);
    case 'profile':
      return builders.profile!.profileCheck(plan);
    case 'typed':
      return builders.typed!(spec.layout, plan);
    case 'feed':
      return feedCheck(spec.columns, plan);
    case 'test':
      return testCheck(spec.test, plan, builders);
  }
}

function testCheck(test: Test, plan: TablePlan, builders: LazyBuilders): Check {
  const { shape } = test;
  if (shape.kind === 'columns' && shape.expects.kind === 'type') return inferredTypeCheck(shape.expects, test, plan);
  switch (shape.kind) {
    case 'row':
      return rowCheck(shape, test, plan);
    case 'duplicate':
      return shape.within ? withinRecordCheck(shape, test, plan) : new DuplicateCheck(shape, test, plan);
    case 'aggregate':
      return builders.aggregate!(shape, test, plan);
    case 'custom':
      return customCheck(shape, test, plan);
    case 'standard-schema':
      return builders.standardSchema!(shape, test, plan);
    case 'json-schema':
      return builders.jsonSchema!(shape, test, plan);
    default:
      throw new TestError(`A test of the kind '${shape.kind}' does not run batch by batch.`);
  }
}
