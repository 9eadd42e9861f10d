import { compileSchema } from '../../config/json-schema/compiled-schema.js';
import { type Code, js, Program } from '../../data/code.js';
import { datedColumns, expressionsOf } from '../../engine/checks/date-orders.js';
import type { LookupCheck } from '../../engine/checks/lookup-check.js';
import { bindLookupKeys } from '../../engine/checks/lookup-keys.js';
import {
  type Doubts,
  EVERY_DOUBT,
  MAY_STOP,
  type PrecheckSummary,
  SHARED_DOUBT,
} from '../../engine/checks/prechecked.js';
import type { StandardSchemaCheck } from '../../engine/checks/schema/standard-schema-check.js';
import { levelOfCheck } from '../../engine/elements/inspect-elements.js';
import { TableLayout } from '../../engine/records/table-layout.js';
import type { PlannedCheck } from '../../engine/state/planned-check.js';
import type { Run } from '../../engine/state/run.js';
import type { TableState } from '../../engine/state/table-state.js';
import { bindCondition } from '../../expression/bind.js';
import type { Expr, Scope } from '../../expression/tree.js';
import { hasFields } from '../../formats/objects/find-field.js';
import { aliasesOf } from '../../rules/aliases.js';
import type { JsonSchemaBundle, LookupShape } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import { ExpressionCode } from './expression-code.js';
import { FieldCode } from './field-code.js';
import { schemaPrecheck } from './schema-code.js';

/**
 * A function, generated for one suite, that passes a plainly valid record at once. It fails none: a record that it does
 * not pass is a suspect, which the engine judges by the tests that are in doubt.
 */
export interface Precheck {
  /** None if the record surely has its declared types, and passes each test that is covered. It never throws. */
  doubts(record: unknown): Doubts;
  /** Whether it covers every test, so that nothing more is needed of a record that it passes. */
  readonly coversAll: boolean;
  /** A covered test reads the run's clock, so it holds only for that run. */
  readonly readsClock: boolean;
  /** Sums up the records that it has seen since the last call. */
  takeSummary(): PrecheckSummary;
}

export interface PrecheckOptions {
  /** Whether the parent's keys can be had at once, and are those that hold for a record that arrives now. */
  hasKeysAtHand(shape: LookupShape): boolean;
}

/** Undefined where code generation is forbidden, or fields have aliases. The table's first part must have begun. */
export function compilePrecheck(run: Run, table: TableState, options: PrecheckOptions): Precheck | undefined {
  if (aliasesOf(table.plan.table)) return undefined;
  return new PrecheckCompiler(table, options).compile(run);
}

/** The tests that have the same filters, and so leave out the same records. */
interface Selection {
  readonly isSelected: Code;
  readonly place: number;
}

class PrecheckCompiler {
  private readonly program = new Program();
  private readonly fields: FieldCode;
  private readonly expressions: ExpressionCode;
  private readonly statements: Code[] = [];
  /** By the filters' JSON. */
  private readonly selections = new Map<string, Selection>();
  private readonly schemas = new Set<JsonSchemaBundle>();
  private readonly covered = new Map<Test, { readonly doubt: Doubts; readonly selection?: Selection | undefined }>();
  private nextDoubt: Doubts = 1;

  constructor(
    private readonly table: TableState,
    private readonly options: PrecheckOptions,
  ) {
    this.fields = new FieldCode(this.program, new TableLayout(table.plan));
    this.expressions = new ExpressionCode(this.program, this.fields);
  }

  compile(run: Run): Precheck | undefined {
    const { program, table, fields, covered } = this;
    const { scope, isWindow } = table.plan;
    // Each window has a clock of its own.
    const usable = table.checks.filter((planned) => !(isWindow && this.readsClock(planned)));
    const checks = usable.filter((planned) => this.add(planned));
    for (const { check } of checks) for (const name of check.columns) fields.field(name);
    const dated = datedColumns(
      checks.map(({ spec }) => spec),
      checks.map(({ check }) => check),
      scope,
    );

    const read = [...fields.fields];
    const skipped = new Int32Array(this.selections.size);
    const typed = { count: 0 };
    const absent = new Int32Array(read.length);
    const doubts = program.evaluate<Precheck['doubts']>(js`function (record) {
      try {
        if (typeof record !== 'object' || record === null) return ${EVERY_DOUBT};
        if (record.constructor !== Object && !${program.use(hasFields)}(record)) return ${EVERY_DOUBT};
        ${this.expressions.variables.map((name) => js`let ${name};`)}
        ${fields.statements(dated)}
        ${program.use(typed)}.count++;
        if (keys !== undefined) {
          ${read.map(([, { raw }], place) => js`if (${raw} === undefined) ${program.use(absent)}[${place}]++;`)}
        }
        let doubts = 0;
        ${this.statements}
        ${[...this.selections.values()].map(({ isSelected, place }) => js`if (!${isSelected}) ${program.use(skipped)}[${place}]++;`)}
        return doubts;
      } catch {
        return ${MAY_STOP};
      }
    }`);
    if (doubts === undefined) return undefined;

    return {
      doubts,
      coversAll: checks.length === table.checks.length && run.given.every(({ test }) => covered.has(test)),
      readsClock: checks.some((planned) => this.readsClock(planned)),
      takeSummary() {
        const typedCount = typed.count;
        const left = [...skipped];
        const present = read.filter((_, place) => absent[place]! < typedCount).map(([name]) => name);
        typed.count = 0;
        for (const counts of [skipped, absent]) counts.fill(0);
        // The next batch may be in another window, which must list the keys anew.
        if (isWindow) fields.keys.forget();
        return {
          fields: present,
          doubtOf: (test) => covered.get(test)?.doubt,
          skippedBy: (test) => left[covered.get(test)?.selection?.place ?? -1] ?? 0,
        };
      },
    };
  }

  /** Adds the statements for a check. False if it is one that only the engine can run. */
  private add({ spec, check }: PlannedCheck): boolean {
    const { expressions, table, program } = this;
    const { scope } = table.plan;
    if (levelOfCheck(check, scope) !== undefined) return false;
    if (spec.kind === 'well-formed' || spec.kind === 'data-type') return true;
    if (spec.kind === 'lookup') {
      const { test, shape, parent } = spec;
      const key = bindLookupKeys(shape, scope, parent.scope).child;
      if (!this.options.hasKeysAtHand(shape) || key.type.kind === 'interval') return false;
      const value = expressions.variable();
      const isMissing = js`!${program.use(check as LookupCheck)}.surelyFinds(${value})`;
      // It is asked about NULL too, since a parent that has failed stops the test for every record.
      this.statements.push(js`if (!${program.use(check)}.surelyFinds(null)) return ${EVERY_DOUBT};`);
      return this.require(test, shape.filter, js`(${value} = ${expressions.whole(key)}) !== null && ${isMissing}`);
    }
    if (spec.kind !== 'test') return false;
    const { test } = spec;
    const { shape } = test;
    if (shape.kind === 'json-schema') {
      // Each of a schema's constraints is a test, and one call settles them all.
      if (!this.schemas.has(shape.schema))
        this.statements.push(
          js`if (!${program.use(schemaPrecheck(compileSchema(shape.schema)))}(record)) return ${EVERY_DOUBT};`,
        );
      this.schemas.add(shape.schema);
      return this.require(test, undefined, js`false`, SHARED_DOUBT);
    }
    if (shape.kind === 'standard-schema' && shape.concurrency === undefined)
      return this.require(test, undefined, js`!${program.use(check as StandardSchemaCheck)}.surelyPasses(record)`);
    if (shape.kind !== 'row') return false;
    const truth = expressions.whole(bindCondition(shape.check, scope));
    return this.require(test, shape.filter, test.nullFails ? js`${truth} !== true` : js`(${truth} ?? true) !== true`);
  }

  private require(test: Test, filter: Expr | undefined, isSuspect: Code, doubt = this.newDoubt()): true {
    const filters = [test.where, filter].filter((each) => each !== undefined);
    const selection = filters.length === 0 ? undefined : this.selectionOf(filters);
    const note = doubt === SHARED_DOUBT ? js`return ${EVERY_DOUBT};` : js`doubts |= ${doubt};`;
    this.statements.push(js`if (${selection?.isSelected ?? true} && (${isSuspect})) ${note}`);
    this.covered.set(test, { doubt, selection });
    return true;
  }

  private newDoubt(): Doubts {
    const doubt = this.nextDoubt;
    this.nextDoubt = Math.min(doubt * 2, SHARED_DOUBT);
    return doubt;
  }

  private selectionOf(filters: readonly Expr[]): Selection {
    const { selections, expressions, statements } = this;
    const key = JSON.stringify(filters);
    if (!selections.has(key)) {
      const isSelected = expressions.variable();
      selections.set(key, { isSelected, place: selections.size });
      statements.push(js`${isSelected} = true;`);
      for (const filter of filters) {
        const truth = expressions.whole(bindCondition(filter, this.table.plan.scope));
        statements.push(js`if (${isSelected} && (${isSelected} = ${truth}) !== ${isSelected}) return ${EVERY_DOUBT};`);
      }
    }
    return selections.get(key)!;
  }

  /** Binding turns `current_date` and the like into constants, so it is watched. */
  private readsClock({ spec }: PlannedCheck): boolean {
    const { scope } = this.table.plan;
    let isRead = false;
    const clock: Scope['clock'] = {
      timezone: scope.clock.timezone,
      get now() {
        isRead = true;
        return scope.clock.now;
      },
    };
    expressionsOf(spec, { ...scope, clock });
    return isRead;
  }
}
