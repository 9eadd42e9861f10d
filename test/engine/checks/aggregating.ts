import { vi } from 'vitest';
import { aggregateCheck } from '../../../src/engine/checks/aggregate/aggregate-check.js';
import { Records } from '../../../src/engine/records/records.js';
import { TableLayout } from '../../../src/engine/records/table-layout.js';
import { Scratch } from '../../../src/engine/spill/scratch.js';
import { parseExpression } from '../../../src/expression/parse.js';
import { objectBatch } from '../../../src/formats/objects/object-batch.js';
import { bareTable, DEFAULT_THRESHOLDS } from '../../../src/rules/suite.js';
import { scopeOf } from '../../expression/evaluating.js';

const SCOPE = scopeOf(['g text', 'i bigint', 'm numeric(30,2)', 'f float', 'u']);

/** The measures are named m0, m1 and so on. By default every group fails, which shows its figures. */
export async function run(
  records,
  { measures, groupBy = [], check = 'false', where, table, test, size = 1000, allowance = 1e9, scope = SCOPE },
) {
  const shape = {
    kind: 'aggregate',
    groupBy: groupBy.map((sql) => ({ name: sql, expr: parseExpression(sql) })),
    measures: measures.map((sql, place) => ({ name: `m${place}`, expr: parseExpression(sql) })),
    check: parseExpression(check),
    complaint: 'is too much',
  };
  const plan = { table: { ...bareTable('orders'), ...table }, scope, eager: false, maskKey: 'key' };
  const built = aggregateCheck(shape, { ...DEFAULT_THRESHOLDS, ...test, where: where && parseExpression(where) }, plan);
  const found = { rows: [], evidence: [], evaluated: 0 };
  const scratch = new Scratch(allowance);
  const createFile = vi.spyOn(scratch, 'createFile');
  const tally = built.tally(scratch, true);
  const layout = new TableLayout(plan);
  for (let index = 0; index * size < records.length; index++) {
    const batch = objectBatch(records.slice(index * size, (index + 1) * size), scope.clock);
    const typed = new Records(batch, layout);
    const partial = built.inspect(typed, { evaluated: (count) => (found.evaluated += count) });
    typed.release();
    tally.add(structuredClone(partial), { index, length: batch.length });
    scratch.rebalance();
  }
  for (const { aboutTable, resultRows } of tally.finish()) {
    found.evidence.push(...aboutTable);
    found.rows.push(...resultRows);
  }
  scratch.release();
  return { ...found, files: createFile.mock.calls.length };
}
