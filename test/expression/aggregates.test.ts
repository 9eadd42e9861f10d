import fc from 'fast-check';
import { expect, it } from 'vitest';
import { formatValue } from '../../src/data/format-value.js';
import { readValue } from '../../src/data/read-value.js';
import { accumulatorFor } from '../../src/expression/aggregates/accumulator-for.js';
import { bind } from '../../src/expression/bind.js';
import { compileEvaluator } from '../../src/expression/evaluate.js';
import { parseExpression } from '../../src/expression/parse.js';
import { clock, scopeOf } from './evaluating.js';

/** Gathers each run apart, clones its state, and merges them. */
function aggregate(sql, type, ...runs) {
  const scope = scopeOf([`x ${type}`]);
  const bound = bind(parseExpression(sql), scope);
  const { empty, add, merge, finish } = accumulatorFor(bound, clock);
  const argument = (text) => compileEvaluator(bound.arg, clock)(() => readValue(text, scope.columns[0].type, clock));
  const states = runs.map((run) => run.reduce((state, text) => add(state, argument(text)), empty()));
  return formatValue(
    finish(states.reduce((all, state) => structuredClone(merge(all, structuredClone(state))), empty())),
    'UTC',
  );
}

it.each([
  ['sum(x)', 'float', ['1e100', '1', '-1e100'], '1'],
  ['sum(x)', 'float', Array(10).fill('0.1'), '1'],
  ['sum(x)', 'float', ['5e-324', '5e-324'], '1e-323'],
  ['sum(x)', 'float', ['Infinity', '1', '-Infinity'], 'NaN'],
  ['avg(x)', 'float', ['1.7e308', '1.7e308'], '1.7e+308'],
  ['sum(x)', 'bigint', ['9223372036854775807', '1'], '9223372036854775808'],
  ['sum(x)', 'numeric(10,2)', ['1.25', '1.25'], '2.50'],
  ['sum(x)', 'int', [], null],
  ['avg(x)', 'int', ['1', '2'], '1.5000000000000000'],
  ['stddev(x)', 'int', ['1', '2', '3', '4'], '1.2909944487358056'],
  ['stddev(x)', 'float', ['1000000001', '1000000002', '1000000003'], '1'],
  ['stddev(x)', 'int', ['1'], null],
  ['max(x)', '', ['9', '10'], '10'],
  ['min(x)', '', ['31 Jan 2025', '2025-02-01'], '2025-01-31'],
  ['bool_and(x)', 'boolean', ['true', 'false'], 'false'],
])('%s over %s %j', (sql, type, texts, expected) => expect(aggregate(sql, type, texts)).toBe(expected));

it('gives no maximum of values that are not alike', () => {
  expect(() => aggregate('max(x)', '', ['9'], ['many'])).toThrow();
});

const decimal = fc
  .tuple(fc.bigInt({ min: -(10n ** 20n), max: 10n ** 20n }), fc.nat(6))
  .map(([units, scale]) => `${units}e-${scale}`);

it.each([
  ['float', fc.double().map(String)],
  ['numeric', decimal],
  ['', decimal],
])('merges runs of %s into the state of the whole', (type, value) => {
  const sql = fc.constantFrom('sum(x)', 'avg(x)', 'stddev(x)', 'min(x)', 'max(x)', 'count(x)');
  fc.assert(
    fc.property(sql, fc.array(fc.array(value, { maxLength: 5 }), { maxLength: 4 }), (sql, runs) => {
      const whole = aggregate(sql, type, runs.flat());
      expect(aggregate(sql, type, ...runs)).toBe(whole);
      if (type === 'float') expect(aggregate(sql, type, runs.flat().reverse())).toBe(whole);
    }),
    { seed: 3, numRuns: 200 },
  );
});
