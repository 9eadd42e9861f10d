import { resolve } from 'node:path';
import { RowgateError } from '../data/errors.js';
import type { StoreOpener } from '../engine/state/settings.js';
import type { TestState } from '../engine/state/test-state.js';
import type { Store, StoreTarget } from '../export/destination.js';
import { describeFileLine } from '../rules/file-line.js';
import { hasMask } from '../rules/masking.js';
import { isInCode } from '../rules/shape.js';
import { auditSchema, type Suite, type Test, tableNamed, tablesReadBy } from '../rules/suite.js';
import { DEFAULT_SCHEMA } from '../rules/target.js';
import type { Summary, TestResult } from '../verdict/summary.js';
import type { RunOptions } from './options.js';

/** What a view holds: the test, and where its input is. */
export interface ViewDefinition {
  readonly test: Test;
  readonly suite: Omit<Suite, 'tests' | 'notices'>;
  /** `TABLE=PATH`, with absolute paths. */
  readonly inputs: readonly string[];
  readonly options: Pick<RunOptions, 'inputFormat' | 'limits' | 'timezone'>;
}

export interface StoredInputs {
  readonly parts: ReadonlyMap<string, readonly string[]>;
  /** Whether a table's input can be read again. */
  readonly canReread: (table: string) => boolean;
}

export function storageOf(test: Test, { storeFailures }: RunOptions): 'table' | 'view' | undefined {
  const storage = test.storeAs ?? (storeFailures ? 'table' : 'ephemeral');
  return storage === 'ephemeral' ? undefined : storage;
}

/** For a run that only measures, and must leave the stored failures of the last real one alone. */
export function withoutStorage(suite: Suite): Suite {
  return { ...suite, tests: suite.tests.map((test) => ({ ...test, storeAs: 'ephemeral' })) };
}

/** Loading the rules checks only the tests that ask to be stored, and `--store-failures` stores the others too. */
export function refuseSharedAliases(tests: readonly Test[], options: RunOptions): void {
  const describe = ({ name, location }: Test): string => (location ? `${name} (${describeFileLine(location)})` : name);
  const owners = new Map<string, Test>();
  for (const test of tests.filter((each) => storageOf(each, options))) {
    const target = JSON.stringify([auditSchema(test, ''), test.alias]);
    const rival = owners.get(target);
    if (rival) {
      throw new RowgateError(
        `The tests ${describe(rival)} and ${describe(test)} would both store their failures as ${test.alias}. Give one another 'alias'.`,
        { code: 'RULES_INVALID' },
      );
    }
    owners.set(target, test);
  }
}

/** Decides, test by test, whether failures are stored as a table or a view. */
export class StoredFailuresPlan {
  readonly notices = new Set<string>();
  private readonly views = new Set<Test>();

  constructor(
    private readonly store: Store,
    private readonly suite: Suite,
    private readonly inputs: StoredInputs,
    private readonly options: RunOptions,
  ) {}

  readonly storeFor = (test: Test): StoreOpener | undefined => {
    const storage = storageOf(test, this.options);
    if (storage === undefined) return undefined;
    const reason = storage === 'view' ? this.whyNotView(test) : undefined;
    if (storage === 'view' && reason === undefined) {
      this.views.add(test);
      return undefined;
    }
    if (reason) this.notices.add(`${test.name}: stored as a table and not a view, since ${reason}.`);
    return (columns) => this.store.table(this.targetOf(test), columns);
  };

  /** Stores the views of the tests that ran. `reported` is in the order of the results. */
  addViews(summary: Summary, reported: readonly Pick<TestState, 'test' | 'rendered'>[]): Summary {
    const results = summary.results.map((result, place): TestResult => {
      const { test, rendered = test } = reported[place]!;
      if (!this.views.has(test) || result.status === 'error' || result.status === 'skipped') return result;
      return { ...result, stored: this.store.view(this.targetOf(test), this.definitionOf(rendered)) };
    });
    return { ...summary, results, notices: [...summary.notices, ...this.notices] };
  }

  private whyNotView(test: Test): string | undefined {
    if (!this.store.holdsViews) return 'its input is not in that database';
    if (isInCode(test.shape)) return "a predicate or a schema in code can't be stored";
    const mayHoldValues = test.shape.kind === 'query' && test.shape.template && test.shape.parts.length === 0;
    if (mayHoldValues && tablesReadBy(test).some((name) => hasMask(tableNamed(this.suite, name))))
      return 'its macros may write a masked value into its SQL';
    return tablesReadBy(test).every(this.inputs.canReread) ? undefined : "a stream can't be read again";
  }

  private targetOf(test: Test): StoreTarget {
    return { schema: auditSchema(test, this.options.schema ?? DEFAULT_SCHEMA), table: test.alias };
  }

  private definitionOf(test: Test): ViewDefinition {
    const names = tablesReadBy(test);
    const { inputFormat, limits, timezone } = this.options;
    return {
      test,
      suite: { name: this.suite.name, tables: this.suite.tables.filter(({ name }) => names.includes(name)) },
      inputs: names.flatMap((name) => this.inputs.parts.get(name)?.map((path) => `${name}=${resolve(path)}`) ?? []),
      options: { inputFormat, limits, timezone },
    };
  }
}
