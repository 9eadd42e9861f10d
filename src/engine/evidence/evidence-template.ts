import { matchColumn } from '../../data/column-names.js';
import { MASKED } from '../../rules/masking.js';
import type { Test } from '../../rules/suite.js';
import type { Evidence, TablePlan } from '../checks/check.js';
import type { Records } from '../records/records.js';
import { recordIdentity } from './failure-identity.js';
import { recordIdReader } from './record-id.js';

const LONGEST_QUOTE = 80;

/** A value within a sentence. The export's own columns hold it whole. */
export function quoted(text: string | null): string {
  if (text === null) return 'NULL';
  if (text.length <= LONGEST_QUOTE) return `'${text}'`;
  return `'${[...text.slice(0, LONGEST_QUOTE)].slice(0, -1).join('')}…'`;
}

/** Puts together the evidence of one test against a record. */
export class Witness {
  /** Every column that the evidence shows. */
  readonly columns: readonly string[];
  private readonly attribute: string | null;
  private readonly extras: readonly { readonly name: string; readonly label: string }[];
  /** Text and column names in turn. */
  private readonly template: readonly string[] | undefined;
  private readonly recordId: (records: Records, row: number) => string | null;

  /** @param inputs The columns that the rule reads, the tested one first. */
  constructor(test: Test, inputs: readonly string[], plan: TablePlan) {
    const { additionalAttributes, primaryKey } = plan.table;
    this.attribute = inputs[0] ?? null;
    const remaining = inputs.filter((name) => name !== this.attribute);
    const extras = [...new Set([...additionalAttributes, ...remaining])];
    this.extras = extras.map((name, place) => ({ name, label: `${place === 0 ? '{' : ','}${JSON.stringify(name)}:` }));
    this.template = test.explanation === undefined ? undefined : parseTemplate(test.explanation, plan);
    this.recordId = recordIdReader(plan);
    const placeholders = this.template?.filter((_, place) => place % 2 === 1) ?? [];
    this.columns = [...new Set([...inputs, ...extras, ...primaryKey, ...placeholders])];
  }

  evidence(records: Records, row: number, explanation: string): Evidence {
    let attributes = '';
    for (const { name, label } of this.extras) attributes += label + JSON.stringify(shown(records, name, row));
    const own = this.template?.map((part, place) => (place % 2 === 0 ? part : (shown(records, part, row) ?? 'NULL')));
    return {
      recordId: this.recordId(records, row),
      attribute: this.attribute,
      value: this.attribute === null ? null : shown(records, this.attribute, row),
      explanation: own?.join('') ?? explanation,
      attributes: attributes === '' ? null : `${attributes}}`,
      identity: records.layout.plan.identifies ? recordIdentity(records, row) : undefined,
    };
  }

  /** For a row on which an expression can't be computed. The test's own explanation would hide why. */
  fault(records: Records, row: number, reason: string): Evidence {
    return {
      ...this.evidence(records, row, ''),
      explanation: `The test can't be computed for this record: ${reason}.`,
    };
  }
}

/** A cell as it stood in the input, unless it is masked. */
export function shown(records: Records, name: string, row: number): string | null {
  const column = records.column(name);
  const text = column.text(row);
  return text !== null && column.layout.masked ? MASKED : text;
}

/** Braces around anything but a column's name stay as they are. */
function parseTemplate(explanation: string, { scope }: TablePlan): string[] {
  const parts = [''];
  explanation.split(/\{([^{}]+)\}/).forEach((piece, place) => {
    const name = scope.columns[matchColumn(piece, scope.columns)[0] ?? -1]?.name ?? (scope.open ? piece : undefined);
    if (place % 2 === 1 && name !== undefined) parts.push(name, '');
    else parts[parts.length - 1] += place % 2 === 1 ? `{${piece}}` : piece;
  });
  return parts;
}
