import fc from 'fast-check';
import { TestError } from '../../../src/data/errors.js';
import { parseDataType } from '../../../src/data/type-names.js';
import { Records } from '../../../src/engine/records/records.js';
import { TableLayout } from '../../../src/engine/records/table-layout.js';
import { bind } from '../../../src/expression/bind.js';
import { parseExpression } from '../../../src/expression/parse.js';
import { textColumn } from '../../../src/formats/text-column.js';
import { bareTable } from '../../../src/rules/suite.js';

/** @param columns By name: the declared type, if any, and the cells to draw from. */
export function sampleTable(columns, { timezone = 'UTC', reading = {} } = {}) {
  const typed = Object.entries(columns).map(([name, [type]]) => ({
    name,
    type: type ? parseDataType(type) : { kind: 'untyped' },
  }));
  const plan = {
    table: { ...bareTable('t'), reading },
    scope: { table: 't', columns: typed, open: false, clock: { now: 0, timezone } },
  };
  return {
    plan,
    records(length, firstSeed = 0) {
      const cells = Object.fromEntries(
        Object.entries(columns).map(([name, [, values]], place) => [
          name,
          fc.sample(fc.noBias(fc.constantFrom(null, ...values)), { seed: firstSeed + place, numRuns: length }),
        ]),
      );
      return new Records({ length, malformed: [], column: (name) => textColumn(cells[name]) }, new TableLayout(plan));
    },
    /** Undefined for an expression whose types don't match. */
    bind(text) {
      try {
        return bind(parseExpression(text), plan.scope);
      } catch (error) {
        if (error instanceof TestError) return undefined;
        throw error;
      }
    },
  };
}
