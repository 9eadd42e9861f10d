import type { ErrorObject } from 'ajv';
import type { CompiledSchema } from '../../../config/json-schema/compiled-schema.js';
import type { Constraint } from '../../../config/json-schema/constraints.js';
import { fromPointer, toPointer, valueAt } from '../../../config/json-schema/subschemas.js';
import { TestError } from '../../../data/errors.js';
import { hasMask, isMasked, MASKED } from '../../../rules/masking.js';
import * as Kind from '../../../wasm/assembly/json/codes.js';
import { quoted } from '../../evidence/template.js';
import type { TablePlan } from '../../plan.js';
import type { Records } from '../../records/records.js';
import { describe } from '../schema/issue.js';
import type { IssuesByRow } from '../schema/issue-check.js';
import { causeOf, describeViolation, isPlainUnion } from './complaint.js';
import { documentReader, type Field, fieldsOf, holdsDocuments } from './documents.js';
import { errorIssues, issuesOfUnion, propertyOf } from './error-issues.js';
import { type BatchScreen, compileScreen, type Rule, type RuleFailures } from './screen/rules.js';
import { isNumber, type Values } from './screen/values.js';

/** How one record breaks one constraint. */
export interface Violation {
  readonly row: number;
  /** Null for the record as a whole. */
  readonly pointer: string | null;
  readonly value: string | null;
  readonly explanation: string;
  readonly cause?: string | undefined;
}

/** For fewer, the screen costs more than it saves. */
const FEW_RECORDS = 16;

/** How the records of a batch break one constraint. No record is in both lists. */
export interface Violations {
  /** As Ajv found them, in row order. */
  readonly described: Violation[];
  /** As the screen found them. */
  screened?: RuleFailures;
}

const NONE: Violations = { described: [] };

/** The error's own words may quote a masked value. */
function whyNotValidated(error: unknown): string {
  return error instanceof RangeError ? 'it, or the schema, nests without end' : 'validating it threw';
}

/** Validates each batch once, for all the tests of a schema. */
export class ViolationFinder {
  private fields: readonly Field[] = [];
  private columnOf = new Map<string, string>();
  private readonly found = new WeakMap<Records, ReadonlyMap<Constraint, Violations>>();
  private readonly screen: BatchScreen | undefined;

  constructor(
    private readonly schema: CompiledSchema,
    private readonly plan: TablePlan,
  ) {
    this.screen = compileScreen(schema);
  }

  violations(records: Records, constraint: Constraint): Violations {
    if (!this.found.has(records)) this.found.set(records, this.validate(records));
    return this.found.get(records)!.get(constraint) ?? NONE;
  }

  /** For the test of a whole schema: every issue of each of these records. */
  issues(records: Records, rows: Uint8Array | undefined): IssuesByRow {
    const { schema } = this;
    const found: IssuesByRow = new Map();
    const documentAt = this.documentsOf(records);
    const screening = records.length >= FEW_RECORDS ? this.screen?.(records, this.fields, () => false) : undefined;
    for (const row of screening?.suspects ?? Array(records.length).keys()) {
      if (rows?.[row] === 0) continue;
      schema.numbers.forget();
      try {
        const document = documentAt(row);
        const issues = errorIssues(schema.errorsAgainst(undefined, document), document, schema).map((issue) => ({
          ...issue,
          value: issue.path.length === 0 ? null : this.textAt(records, row, document, issue.path.map(String)),
        }));
        if (issues.length > 0) found.set(row, issues);
      } catch (error) {
        if (error instanceof TestError) throw error;
        found.set(row, [{ path: [], value: null, complaint: ` can't be checked: ${whyNotValidated(error)}` }]);
      }
    }
    return found;
  }

  private documentsOf(records: Records): (row: number) => unknown {
    const { batch } = records;
    this.followHeader(holdsDocuments(batch) ? (batch.partitionColumns ?? []) : batch.columnNames());
    return documentReader(records, this.fields, this.schema.numbers);
  }

  private validate(records: Records): ReadonlyMap<Constraint, Violations> {
    const { schema } = this;
    const found = new Map(schema.constraints.map((each): [Constraint, Violations] => [each, { described: [] }]));
    const malformed = new Set(records.batch.malformed.map(({ row }) => row));
    const documentAt = this.documentsOf(records);
    const screening =
      records.length >= FEW_RECORDS ? this.screen?.(records, this.fields, this.canShow(records)) : undefined;
    for (const failures of screening?.failures ?? []) found.get(failures.rule.constraint)!.screened = failures;
    for (const row of screening?.suspects ?? Array(records.length).keys()) {
      if (malformed.has(row)) continue;
      let document: unknown;
      let errors: ReadonlyMap<Constraint, ErrorObject[]>;
      schema.numbers.forget();
      try {
        document = documentAt(row);
        errors = schema.errorsOf(document);
      } catch (error) {
        if (error instanceof TestError) throw error;
        const explanation = `The test can't be computed for this record: ${whyNotValidated(error)}.`;
        for (const { described } of found.values()) described.push({ row, pointer: null, value: null, explanation });
        continue;
      }
      for (const [constraint, own] of errors)
        found.get(constraint)!.described.push(this.describe(records, row, document, own));
    }
    return found;
  }

  /** Whether a value's own text is what `describe` would show. */
  private canShow({ batch }: Records): (rule: Rule, values: Values | undefined, row: number) => boolean {
    const areCells = !holdsDocuments(batch);
    const hasNullValues = Boolean(this.plan.table.reading.nullValues?.length);
    return ({ steps }, values, row) => {
      if (this.isMasked(steps)) return false;
      const kind = values?.kinds[row] ?? Kind.NULL_VALUE;
      if (kind === Kind.NULL_VALUE || kind === Kind.STRING) return true;
      return steps.length === 1 && (areCells || (isNumber(kind) && !hasNullValues));
    };
  }

  /** Each part of a table has its own header, and a column that only one part has is a property all the same. */
  private followHeader(header: readonly string[]): void {
    const same = header.length === this.fields.length && this.fields.every(({ column }, at) => column === header[at]);
    if (same) return;
    this.fields = fieldsOf(this.schema, header);
    this.columnOf = new Map(this.fields.toReversed().map(({ property, column }) => [property, column]));
  }

  private describe(records: Records, row: number, document: unknown, errors: readonly ErrorObject[]): Violation {
    const [first, ...rest] = errors.map((error) => this.locate(records, row, document, error));
    const { steps, pointer, value, cause, subject } = first!;
    const complaint = this.unionComplaint(errors[0]!, steps) ?? describeViolation(errors[0]!, this.schema.numbers);
    const listed = [...new Set(rest.map((other) => other.subject))].join(', ');
    const others = rest.length > 0 ? ` (and ${rest.length} more in this record: ${listed})` : '';
    return { row, pointer, value, cause, explanation: `${subject} ${complaint}${cause ? `; ${cause}` : ''}${others}.` };
  }

  /** The value that an error is about. `subject` is what an explanation calls it. */
  private locate(
    records: Records,
    row: number,
    document: unknown,
    error: ErrorObject,
  ): Pick<Violation, 'pointer' | 'value' | 'cause'> & { steps: string[]; subject: string } {
    const { missingProperty } = error.params;
    const property = propertyOf(error);
    const steps = [...fromPointer(error.instancePath), ...(property === undefined ? [] : [property])];
    if (steps.length === 0) return { steps, pointer: null, value: null, subject: 'The record' };

    const text = this.textAt(records, row, document, steps);
    const masked = this.isMasked(steps);
    const pointer = toPointer(masked ? this.visiblePart(steps) : steps);
    const value = masked && text !== null ? MASKED : text;
    const cause = masked ? undefined : causeOf(error, !holdsDocuments(records.batch) && steps.length === 1);
    const subject = missingProperty === undefined ? `${pointer} ${quoted(value)}` : pointer;
    return { steps, pointer, value, cause, subject };
  }

  /** It may name keys within the value, so it is not for one that holds anything masked. */
  private unionComplaint(error: ErrorObject, steps: readonly string[]): string | undefined {
    if (steps.length === 0 ? hasMask(this.plan.table) : this.isMasked(steps)) return undefined;
    const issues = isPlainUnion(error.keyword, error.schema) ? undefined : issuesOfUnion(error, this.schema);
    if (issues === undefined) return undefined;
    if (issues.length === 1 && issues[0]!.path.length === 0) return issues[0]!.complaint.trimStart();
    return `matches none of the alternatives of ${error.keyword}: ${issues.map(describe).join('; ')}`;
  }

  /** The input's own text where a column reaches it, since `12.50` parses to 12.5. */
  private textAt(records: Records, row: number, document: unknown, steps: readonly string[]): string | null {
    const value = valueAt(document, steps) ?? null;
    if (value === null || typeof value === 'string') return value;
    if (records.batch.textUnder) return records.batch.textUnder(steps, row) ?? this.schema.numbers.stringify(value);
    const name = this.columnPath(steps).join('.');
    const reachable = steps.length === 1 || (records.batch.document && !steps.some((step) => step.includes('.')));
    return (reachable ? records.batch.column(name)?.text(row) : null) ?? this.schema.numbers.stringify(value);
  }

  private columnPath([first, ...rest]: readonly string[]): string[] {
    return [this.columnOf.get(first!) ?? first!, ...rest];
  }

  /** A mask on `contacts.email` covers that field in every item of `contacts`. */
  private isMasked(steps: readonly string[]): boolean {
    const { table } = this.plan;
    if (!hasMask(table)) return false;
    const path = this.columnPath(steps);
    const withoutIndexes = path.filter((step, at) => at === 0 || !/^\d+$/.test(step));
    return isMasked(table, path.join('.')) || isMasked(table, withoutIndexes.join('.'));
  }

  /** The keys inside a masked value are part of it. Below a masked column, even a key that no rule names is masked. */
  private visiblePart(steps: readonly string[]): readonly string[] {
    const last = steps.findIndex((_, at) => this.isMasked([...steps.slice(0, at + 1), '\0']));
    return last < 0 ? steps : steps.slice(0, last + 1);
  }
}
