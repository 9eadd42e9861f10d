import { formatValue } from '../../src/data/format-value.js';
import { readValue } from '../../src/data/read-value.js';
import { parseDataType } from '../../src/data/type-names.js';
import { allRows } from '../../src/databases/database.js';
import { bind } from '../../src/expression/bind.js';
import { compileEvaluator } from '../../src/expression/evaluate.js';
import { parseExpression } from '../../src/expression/parse.js';
import { RowFault, replaceLeaves } from '../../src/expression/tree.js';
import { anyFault } from '../../src/sql/operand.js';
import { renderOperand } from '../../src/sql/render-expression.js';
import { renderAsText } from '../../src/sql/render-value.js';
import { connected, createTables, scratchSchema } from '../pushdown/support/source.js';
import { COLUMNS, EXPRESSIONS, ROWS } from './expression-cases.js';

const clock = { now: 0, timezone: 'Europe/Prague' };
const columns = COLUMNS.map(([name, type]) => ({ name, type: parseDataType(type) }));
const FAULT = '(fault)';
const PER_QUERY = 25;

export const BOUND = EXPRESSIONS.map((text) => ({
  text,
  typed: bind(parseExpression(text), { table: 'samples', columns, open: false, clock }),
}));

/** Engines choose their own scale for a quotient or a root. */
function comparable(text, { kind }) {
  const inexact = (kind === 'decimal' || kind === 'float') && Number.isFinite(Number(text ?? 'NULL'));
  return inexact && !/^-?\d{16,}$/.test(text) ? Number(Number(text).toPrecision(14)) + 0 : text;
}

/** A dialect that can't translate regexp_replace is sent a user's call as written. */
const casesFor = (dialect) => BOUND.filter(({ text }) => dialect.replaceMatches || !text.startsWith('regexp_replace'));

/** By expression, its value on each row. */
export function valuesWhenStreaming(dialect) {
  const onRow = (typed, row) => {
    const read = (name) => {
      const place = columns.findIndex((column) => column.name === name);
      return row[place] === null ? null : readValue(`${row[place]}`, columns[place].type, clock);
    };
    try {
      return comparable(formatValue(compileEvaluator(typed, clock)(read), clock.timezone), typed.type);
    } catch (thrown) {
      if (thrown instanceof RowFault) return FAULT;
      throw thrown;
    }
  };
  return Object.fromEntries(casesFor(dialect).map(({ text, typed }) => [text, ROWS.map((row) => onRow(typed, row))]));
}

export async function valuesIn(url) {
  const schema = scratchSchema('expressions');
  await createTables(url, schema, [{ name: 'samples', columns: COLUMNS, rows: ROWS }]);
  return connected(url, async (database, dialect) => {
    const target = { dialect, timezone: clock.timezone };
    const item = ({ typed }, place) => {
      const operand = renderOperand(
        replaceLeaves(typed, (leaf) => ({ ...leaf, name: dialect.storedName(leaf.name) })),
        target,
      );
      const faulty = operand.faults.length > 0 ? anyFault(operand.faults) : 'false';
      // The value is computed on a faulty row too, to show that it does not stop the statement.
      return `${renderAsText(operand, target)} as value_${place}, ${faulty} as fault_${place}`;
    };
    const [values, cases] = [{}, casesFor(dialect)];
    for (let start = 0; start < cases.length; start += PER_QUERY) {
      const some = cases.slice(start, start + PER_QUERY);
      const rows = await allRows(database, `select ${some.map(item)} from ${schema}.samples order by id`);
      some.forEach(({ text, typed }, place) => {
        values[text] = rows.map((row) =>
          row[2 * place + 1] === 'true' ? FAULT : comparable(row[2 * place], typed.type),
        );
      });
    }
    return values;
  });
}
