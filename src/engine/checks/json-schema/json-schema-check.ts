import { type CompiledSchema, compileSchema } from '../../../config/json-schema/compiled-schema.js';
import { matchColumn } from '../../../data/column-names.js';
import { TestError } from '../../../data/errors.js';
import type { JsonSchemaShape } from '../../../rules/shape.js';
import type { Test } from '../../../rules/suite.js';
import { EvidenceTemplate } from '../../evidence/evidence-template.js';
import type { TablePlan } from '../../plan.js';
import type { Check } from '../check.js';
import { RecordResults } from '../record-results.js';
import { RowSelector, withFaults } from '../row-selector.js';
import { ViolationFinder } from './violations.js';

const finders = new WeakMap<TablePlan, Map<CompiledSchema, ViolationFinder>>();

function sharedFinder(schema: CompiledSchema, plan: TablePlan): ViolationFinder {
  const bySchema = finders.get(plan) ?? new Map<CompiledSchema, ViolationFinder>();
  finders.set(plan, bySchema);
  if (!bySchema.has(schema)) bySchema.set(schema, new ViolationFinder(schema, plan));
  return bySchema.get(schema)!;
}

export function jsonSchemaCheck(shape: JsonSchemaShape, test: Test, plan: TablePlan): Check<void> {
  const schema = compileSchema(shape.schema);
  const constraint = schema.byId.get(shape.constraint);
  if (constraint === undefined) throw new TestError(`The JSON Schema has no constraint '${shape.constraint}'.`);
  const finder = sharedFinder(schema, plan);

  // Like any test, it leaves a value that is not of its declared type to the data_type check.
  const { columns } = plan.scope;
  const [top] = constraint.path;
  const named = typeof top === 'string' ? matchColumn(top, columns).map((place) => columns[place]!) : [];
  const reads = named.filter(({ type }) => type.kind !== 'untyped').map(({ name }) => name);
  const selector = new RowSelector([test.where], reads, plan);
  const template = EvidenceTemplate.of(test, [], plan);
  const results = new RecordResults(plan, selector.columns);

  return {
    columns: selector.columns,
    readsEveryColumn: true,
    get resultColumns() {
      return results.columns;
    },
    hasOtherFields: results.hasOtherFields,
    inspect(records, report) {
      const { rows, count, faults } = selector.select(records);
      report.evaluated(count + faults.length);
      const violations = finder.violations(records, constraint).filter(({ row }) => rows?.[row] !== 0);
      for (const { row, pointer, value, explanation, cause } of violations) {
        if (cause) report.cause(cause);
        report.fail(row, () => ({ ...template.evidence(records, row, explanation), attribute: pointer, value }));
      }
      for (const { row, reason } of faults) report.fail(row, () => template.fault(records, row, reason));
      const failed = violations.map(({ row }) => row);
      for (const row of withFaults(failed, faults)) {
        report.result(report.wantsResultRows ? results.row(records, row) : undefined);
      }
    },
  };
}
