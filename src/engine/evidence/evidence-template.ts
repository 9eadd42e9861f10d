import { matchColumn } from '../../data/column-names.js';
import { isWithin, levelOf } from '../../data/element-path.js';
import { levelOfColumns } from '../../expression/array-paths.js';
import { levelIn } from '../../expression/binding/array-calls.js';
import type { Test } from '../../rules/suite.js';
import type { TablePlan } from '../plan.js';
import type { Records } from '../records/records.js';
import { recordIdentity } from './failure-identity.js';
import type { Evidence, EvidenceText } from './failures.js';
import { EVIDENCE_TEXTS } from './failures.js';
import { indexColumnsOf, pathTemplate } from './path-template.js';
import { recordIdTemplate } from './record-id.js';
import type { Template, TemplateField } from './template.js';
import { columnField, fillTemplate } from './template.js';

/** The templates of `EVIDENCE_TEXTS`, with their literal text as ranges of one run of bytes. */
interface EncodedTemplates {
  readonly literals: Uint8Array;
  readonly parts: readonly (readonly (TemplateField | { readonly start: number; readonly size: number })[])[];
}

/** Where a test's evidence comes from, for each record that fails it. */
export class EvidenceTemplate {
  readonly parts: Readonly<Record<EvidenceText, Template>>;
  private encodedParts: EncodedTemplates | undefined;

  private constructor(
    /** Every column that the evidence shows. */
    readonly columns: readonly string[],
    { recordId, attribute, value, explanation, attributes }: EvidenceTemplate['parts'],
  ) {
    // Spread copies differ in their hidden class, and each new one makes V8 compile the code that reads them again.
    this.parts = { recordId, attribute, value, explanation, attributes };
  }

  /** @param inputs The columns that the rule reads, the tested one first. */
  static of(test: Test, inputs: readonly string[], plan: TablePlan): EvidenceTemplate {
    const { additionalAttributes, primaryKey } = plan.table;
    // Of the columns in `total <= items[].price`, it is the element's that tells one failure of a record from another.
    const depthOf = (name: string): number => indexColumnsOf(name, plan.scope).length;
    const [attribute] = inputs.toSorted((a, b) => depthOf(b) - depthOf(a));
    const indexes = attribute === undefined ? [] : indexColumnsOf(attribute, plan.scope);
    // The elements of another array have no value here, and NULL would mislead.
    const hasValue = (name: string): boolean => {
      const level = levelIn(name, plan.scope);
      return level === '' || isWithin(levelOfColumns(inputs, plan.scope) ?? '', level);
    };
    const extras = [
      ...new Set([...additionalAttributes.filter(hasValue), ...inputs.filter((name) => name !== attribute)]),
    ];
    const members = extras.flatMap((name, place) => [
      `${place === 0 ? '{' : ','}${JSON.stringify(name)}:`,
      columnField(name, 'json'),
    ]);
    // Text and column names in turn.
    const own = test.explanation === undefined ? [] : parseTemplate(test.explanation, plan, hasValue);
    const named = own.filter((_, place) => place % 2 === 1);
    return new EvidenceTemplate([...new Set([...inputs, ...extras, ...primaryKey, ...named, ...indexes])], {
      recordId: recordIdTemplate(plan),
      attribute: attribute === undefined ? [] : pathTemplate(attribute, plan.scope),
      value: attribute === undefined ? [] : [columnField(attribute, 'cell')],
      explanation: own.map((part, place) => (place % 2 === 0 ? part : columnField(part, 'plain'))),
      attributes: extras.length === 0 ? [] : [...members, '}'],
    });
  }

  get encoded(): EncodedTemplates {
    if (this.encodedParts) return this.encodedParts;
    const literals: Buffer[] = [];
    let end = 0;
    const parts = EVIDENCE_TEXTS.map((name) =>
      this.parts[name].map((part) => {
        if (typeof part !== 'string') return part;
        const { length: size } = literals[literals.push(Buffer.from(part)) - 1]!;
        end += size;
        return { start: end - size, size };
      }),
    );
    this.encodedParts = { literals: Buffer.concat(literals), parts };
    return this.encodedParts;
  }

  /** The same with this explanation, unless the test has its own. */
  explaining(explanation: Template): EvidenceTemplate {
    return this.parts.explanation.length > 0
      ? this
      : new EvidenceTemplate(this.columns, { ...this.parts, explanation });
  }

  /** The same about another attribute. */
  about(attribute: string, value: Template): EvidenceTemplate {
    return new EvidenceTemplate(this.columns, { ...this.parts, attribute: [attribute], value });
  }

  /** @param explanation For a template that has none. */
  evidence(records: Records, row: number, explanation = ''): Evidence {
    const { parts } = this;
    return {
      recordId: fillTemplate(parts.recordId, records, row),
      attribute: fillTemplate(parts.attribute, records, row),
      value: fillTemplate(parts.value, records, row),
      explanation: fillTemplate(parts.explanation, records, row) ?? explanation,
      attributes: fillTemplate(parts.attributes, records, row),
      identity: records.layout.plan.identifies ? recordIdentity(records, row) : undefined,
    };
  }

  /** For a row on which an expression can't be computed. The test's own explanation would hide why. */
  fault(records: Records, row: number, reason: string): Evidence {
    return { ...this.evidence(records, row), explanation: `The test can't be computed for this record: ${reason}.` };
  }
}

/** Braces around anything but a column's name stay as they are. */
function parseTemplate(explanation: string, { scope }: TablePlan, hasValue: (name: string) => boolean): string[] {
  const parts = [''];
  explanation.split(/\{([^{}]+)\}/).forEach((piece, place) => {
    const name =
      scope.columns[matchColumn(piece, scope.columns)[0] ?? -1]?.name ??
      (scope.open || levelOf(piece) ? piece : undefined);
    if (place % 2 === 1 && name !== undefined && hasValue(name)) parts.push(name, '');
    else parts[parts.length - 1] += place % 2 === 1 ? `{${piece}}` : piece;
  });
  return parts;
}
