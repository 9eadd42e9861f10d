import { UNTYPED } from '../../src/data/data-type.js';
import { formatValue } from '../../src/data/format-value.js';
import { readValue } from '../../src/data/read-value.js';
import { parseDataType } from '../../src/data/type-names.js';
import { bind } from '../../src/expression/bind.js';
import { compileEvaluator } from '../../src/expression/evaluate.js';
import { parseExpression } from '../../src/expression/parse.js';
import { RowFault } from '../../src/expression/tree.js';

export const clock = { now: Date.parse('2024-03-30T23:30:00Z'), timezone: 'Europe/Prague' };

/** Each column is written `name` or `name type`. */
export function scopeOf(columns, open = false) {
  const named = columns.map((column) => {
    const [, name, type] = /^("[^"]+"|\S+) ?(.*)$/.exec(column);
    return { name: name.replaceAll('"', ''), type: type ? parseDataType(type) : UNTYPED };
  });
  return { table: 'orders', columns: named, open, clock };
}

/** Gives a function from a row's texts to the result's text, or to the fault. */
export function compile(sql, scope) {
  const evaluator = compileEvaluator(bind(parseExpression(sql), scope), scope.clock);
  return (cells) => {
    const read = (name) => {
      const place = scope.columns.findIndex((column) => column.name === name);
      return cells[place] === null ? null : readValue(cells[place], scope.columns[place].type, scope.clock);
    };
    try {
      return formatValue(evaluator(read), scope.clock.timezone);
    } catch (thrown) {
      if (thrown instanceof RowFault) return `fault: ${thrown.reason}`;
      throw thrown;
    }
  };
}

export function evaluate(sql, row = {}) {
  return compile(sql, scopeOf(Object.keys(row)))(Object.values(row));
}
