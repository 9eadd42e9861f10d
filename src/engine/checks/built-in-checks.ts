import { columnNamed } from '../../data/column-names.js';
import { alwaysFits } from '../../data/data-type.js';
import { hasMask, MASKED } from '../../rules/masking.js';
import type { Test } from '../../rules/suite.js';
import { EvidenceTemplate } from '../evidence/evidence-template.js';
import { malformedIdentity } from '../evidence/failure-identity.js';
import { quoted, shown } from '../evidence/template.js';
import type { TablePlan } from '../plan.js';
import type { Check } from './check.js';

export function wellFormedCheck(plan: TablePlan): Check<void> {
  const withheld = hasMask(plan.table);
  return {
    columns: [],
    resultColumns: [],
    inspect({ batch }, report) {
      report.evaluated(batch.length);
      for (const { row, text, reason } of batch.malformed) {
        report.fail(row, () => ({
          recordId: null,
          attribute: null,
          value: withheld ? MASKED : text,
          explanation: withheld
            ? 'The record is malformed. Its text is withheld, since the table has a masked column.'
            : reason,
          attributes: null,
          identity: plan.identifies ? malformedIdentity(text, plan) : undefined,
        }));
        report.result([]);
      }
    },
  };
}

export function dataTypeCheck(column: string, test: Test, plan: TablePlan): Check<void> {
  const template = EvidenceTemplate.of(test, [column], plan);
  const { type } = columnNamed(column, plan.scope.columns)!;
  return {
    columns: [column],
    resultColumns: [],
    inspect(records, report) {
      report.evaluated(records.length - records.batch.malformed.length);
      if (alwaysFits(records.batch.storedType?.(column), type)) return;
      for (const [row, { reason }] of records.column(column).unreadable()) {
        // Only a reason that goes on to name a cause is worth repeating in the summary.
        if (reason.includes(';')) report.cause(`the value ${reason}`);
        report.fail(row, () =>
          template.evidence(records, row, `${column} ${quoted(shown(records, column, row))} ${reason}.`),
        );
        report.result([]);
      }
    },
  };
}
