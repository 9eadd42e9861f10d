import { alwaysFits } from '../../data/data-type.js';
import { arrayOf, parentLevel } from '../../data/element-path.js';
import { hasMask, MASKED } from '../../rules/masking.js';
import type { Test } from '../../rules/suite.js';
import type { Elements } from '../elements/unnest.js';
import { EvidenceTemplate } from '../evidence/evidence-template.js';
import { malformedIdentity } from '../evidence/failure-identity.js';
import type { Evidence } from '../evidence/failures.js';
import { fillTemplate, quoted, shown } from '../evidence/template.js';
import type { TablePlan } from '../plan.js';
import type { Records } from '../records/records.js';
import { typeOf } from '../records/table-layout.js';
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
  const type = typeOf(column, plan.scope);
  return {
    columns: [column],
    resultColumns: [],
    inspect(records, report) {
      report.evaluated(records.length - records.batch.malformed.length);
      if (alwaysFits(records.batch.storedType?.(column), type)) return;
      for (const [row, { reason }] of records.column(column).unreadable()) {
        // Only a reason that goes on to name a cause is worth repeating in the summary.
        if (reason.includes(';')) report.cause(`the value ${reason}`);
        report.fail(row, () => typeEvidence(template, column, records, row, reason));
        report.result([]);
      }
    },
  };
}

/** A value that is no array has no elements, so every test of them would pass it. */
export function arrayCheck(level: string, test: Test, plan: TablePlan): Check<void> {
  const column = arrayOf(level);
  const template = EvidenceTemplate.of(test, [column], plan);
  return {
    columns: [column],
    level: parentLevel(level),
    takesAllElements: true,
    resultColumns: [],
    inspect(records, report) {
      report.evaluated(records.length - records.batch.malformed.length);
      for (const row of (records as Elements).unnested.level(level).notArrays) {
        report.fail(row, () => typeEvidence(template, column, records, row, 'is not an array'));
        report.result([]);
      }
    },
  };
}

function typeEvidence(
  template: EvidenceTemplate,
  column: string,
  records: Records,
  row: number,
  reason: string,
): Evidence {
  const name = fillTemplate(template.parts.attribute, records, row);
  return template.evidence(records, row, `${name} ${quoted(shown(records, column, row))} ${reason}.`);
}
