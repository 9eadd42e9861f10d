import { type CompiledSchema, compileSchema } from '../../../config/json-schema/compiled-schema.js';
import type { ExactNumbers } from '../../../config/json-schema/exact-numbers.js';
import { toPointer } from '../../../config/json-schema/subschemas.js';
import type { Column } from '../../../data/batch.js';
import { matchColumn } from '../../../data/column-names.js';
import { TestError } from '../../../data/errors.js';
import type { JsonSchemaShape } from '../../../rules/shape.js';
import type { Test } from '../../../rules/suite.js';
import { NULL_VALUE } from '../../../wasm/assembly/json/codes.js';
import { EvidenceTemplate } from '../../evidence/evidence-template.js';
import { quoted, STYLES, type Style, type TemplateField } from '../../evidence/template.js';
import type { TablePlan } from '../../plan.js';
import type { Records } from '../../records/records.js';
import type { Check, Reporter } from '../check.js';
import { RecordResults, wholeRecordCheck } from '../record-results.js';
import { RowSelector, withFaults } from '../row-selector.js';
import { issueCheck } from '../schema/issue-check.js';
import { causeOf, describeViolation, WITH_CAUSES } from './complaint.js';
import { holdsDocuments } from './documents.js';
import type { Rule, RuleFailures } from './screen/rules.js';
import type { Values } from './screen/values.js';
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
  const finder = sharedFinder(schema, plan);
  if (shape.constraint === undefined) return issueCheck((records, rows) => finder.issues(records, rows), test, plan);
  const constraint = schema.byId.get(shape.constraint);
  if (constraint === undefined) throw new TestError(`The JSON Schema has no constraint '${shape.constraint}'.`);

  // Like any test, it leaves a value that is not of its declared type to the data_type check.
  const { columns } = plan.scope;
  const [top] = constraint.path;
  const named = typeof top === 'string' ? matchColumn(top, columns).map((place) => columns[place]!) : [];
  const reads = named.filter(({ type }) => type.kind !== 'untyped').map(({ name }) => name);
  const selector = new RowSelector([test.where], reads, plan);
  const template = EvidenceTemplate.of(test, [], plan);
  const evidence = new RuleEvidence(template, schema.numbers);
  const results = new RecordResults(plan, selector.columns);

  return wholeRecordCheck(selector.columns, results, (records, report) => {
    const { rows, count, faults } = selector.select(records);
    report.evaluated(count + faults.length);
    const { described, screened } = finder.violations(records, constraint);
    const violations = described.filter(({ row }) => rows?.[row] !== 0);
    const broken = screened?.rows.filter((row) => rows?.[row] !== 0) ?? [];
    if (screened) evidence.report(records, { ...screened, rows: broken }, report);
    for (const { row, pointer, value, explanation, cause } of violations) {
      if (cause) report.cause(cause);
      report.fail(row, () => ({ ...template.evidence(records, row, explanation), attribute: pointer, value }));
    }
    for (const { row, reason } of faults) report.fail(row, () => template.fault(records, row, reason));
    if (!report.wantsResultRows) report.results(violations.length + broken.length + faults.length);
    else {
      const failed = withFaults([...violations.map(({ row }) => row), ...broken], faults);
      for (const row of failed) report.result(results.row(records, row));
    }
  });
}

/** Reports the failures of one rule from templates, in the words that `ViolationFinder` has for Ajv's errors. */
class RuleEvidence {
  /** By the cause that they name. */
  private readonly templates = new Map<string | undefined | null, EvidenceTemplate>();
  private readonly shown = new WeakMap<Records, Values>();

  constructor(
    private readonly template: EvidenceTemplate,
    private readonly numbers: ExactNumbers,
  ) {}

  report(records: Records, { rule, values, rows }: RuleFailures, report: Reporter): void {
    const { keyword, setting: schema, steps } = rule;
    if (values) this.shown.set(records, values);
    const isCell = !holdsDocuments(records.batch) && steps.length === 1;
    // Null stands for no value.
    const byCause = new Map<string | undefined | null, number[]>();
    for (const row of rows) {
      let cause: string | undefined | null;
      if (!values || values.kinds[row] === NULL_VALUE) cause = null;
      else if (WITH_CAUSES.includes(keyword))
        cause = causeOf({ keyword, schema, data: values.cells.valueAt!(row) }, isCell);
      if (!byCause.get(cause)?.push(row)) byCause.set(cause, [row]);
    }
    for (const [cause, alike] of byCause) {
      if (cause) report.cause(cause, alike.length);
      if (!this.templates.has(cause)) this.templates.set(cause, this.templateFor(rule, cause));
      report.failRows(records.arena.placeWords(alike), this.templates.get(cause)!);
    }
  }

  private templateFor({ keyword, setting: schema, steps }: Rule, cause: string | undefined | null): EvidenceTemplate {
    const pointer = toPointer(steps);
    const complaint = ` ${describeViolation({ keyword, schema, params: {} }, this.numbers)}${cause ? `; ${cause}` : ''}.`;
    const subject = keyword === 'required' ? [] : [' ', cause === null ? quoted(null) : this.field('phrase')];
    const value = cause === null ? [] : [this.field('cell')];
    return this.template.about(pointer, value).explaining([pointer, ...subject, complaint]);
  }

  private field(style: Style): TemplateField {
    const sourceIn = (records: Records): Pick<Column, 'text' | 'spansAt'> => this.shown.get(records)!.cells.source!;
    return {
      text: (records, row) => STYLES[style].format(sourceIn(records).text(row)),
      cells: (records, rows) => ({ style, spans: sourceIn(records).spansAt!(rows)! }),
    };
  }
}
