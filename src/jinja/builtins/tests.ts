import { didYouMean } from '../../data/suggest.js';
import { fail } from '../jinja-error.js';
import { scanned } from '../limits.js';
import { holds, operate } from '../python/operators.js';
import { hasCase } from '../python/strings.js';
import {
  type Callable,
  Dict,
  define,
  equals,
  Generator,
  iterate,
  JinjaObject,
  numeric,
  own,
  PySet,
  str,
  typeName,
  Undefined,
  type Value,
} from '../values.js';

type Test = (value: Value, other: Value) => boolean;

const comparison =
  (operator: string): Test =>
  (value, other) =>
    holds(operator, value, other);
const leaves = (value: Value, divisor: Value, remainder: Value): boolean =>
  equals(operate('%', value, divisor), remainder);

function isIterable(value: Value): boolean {
  if (value instanceof Generator || value instanceof Undefined || value instanceof Dict) return true;
  return typeof value === 'string' || Array.isArray(value) || (value instanceof JinjaObject && !!value.elements());
}

/** A test with two parameters takes an argument. */
const TESTS: Readonly<Record<string, Test>> = {
  boolean: (value) => typeof value === 'boolean',
  callable: (value) => value instanceof JinjaObject && value.call !== undefined,
  defined: (value) => !(value instanceof Undefined),
  divisibleby: (value, divisor) => leaves(value, divisor, 0n),
  escaped: (_) => false,
  even: (value) => leaves(value, 2n, 0n),
  false: (value) => value === false,
  float: (value) => typeName(value) === 'float',
  in: comparison('in'),
  integer: (value) => typeof value === 'bigint',
  iterable: isIterable,
  lower: (value) => hasCase(scanned(str(value)), false),
  mapping: (value) => value instanceof JinjaObject && value.isMapping === true,
  none: (value) => value === null,
  number: (value) => numeric(value) !== undefined,
  odd: (value) => leaves(value, 2n, 1n),
  sameas: (value, other) => (typeof value === 'string' ? equals(value, other) : value === other),
  sequence: (value) =>
    !(value instanceof Generator || value instanceof PySet || typeName(value).startsWith('dict_')) && isIterable(value),
  string: (value) => typeof value === 'string',
  test: (value) => typeof value === 'string' && Object.hasOwn(TESTS, value),
  true: (value) => value === true,
  undefined: (value) => value instanceof Undefined,
  upper: (value) => hasCase(scanned(str(value)), true),
  ...Object.fromEntries(
    ['== eq equalto', '!= ne', '< lt lessthan', '<= le', '> gt greaterthan', '>= ge']
      .map((names) => names.split(' '))
      .flatMap((names) => names.map((name) => [name, comparison(names[0]!)])),
  ),
};

/** A test as a function, whose first argument is the value before `is`. */
export function testNamed(name: string, filterNames: () => string[]): Callable {
  if (name === 'filter') return define(name, 'value', (value) => iterate(filterNames()).includes(value));
  const test = own(TESTS, name) ?? fail(`there is no Jinja test '${name}'.${didYouMean(name, Object.keys(TESTS))}`);
  const other = name === 'divisibleby' ? 'num' : name === 'in' ? 'seq' : 'other';
  return define(name, test.length === 2 ? `value, ${other}` : 'value', test);
}
