import { TestError } from '../../data/errors.js';
import { nearest } from '../../data/suggest.js';
import { ARITHMETIC } from './arithmetic.js';
import { CHOICE } from './choice.js';
import { COMPARISON } from './comparison.js';
import { CLOCK, DATES } from './dates.js';
import { type FunctionDefinition, MANY } from './definition.js';
import { LOGIC } from './logic.js';
import { MATCHING } from './matching.js';
import { MATH } from './math.js';
import { TEXT_FUNCTIONS } from './text.js';

const FUNCTIONS = {
  ...LOGIC,
  ...COMPARISON,
  ...CHOICE,
  ...ARITHMETIC,
  ...MATH,
  ...TEXT_FUNCTIONS,
  ...MATCHING,
  ...DATES,
};

/** The names that a call in a `Typed` tree can have. The clock's functions always fold to constants. */
export type FunctionName = keyof typeof FUNCTIONS;

export const FUNCTION_NAMES = Object.keys(FUNCTIONS) as readonly FunctionName[];

const DEFINITIONS = new Map<string, FunctionDefinition>(Object.entries({ ...FUNCTIONS, ...CLOCK }));

const ALIASES = new Map<string, FunctionName>([
  ['btrim', 'trim'],
  ['ceiling', 'ceil'],
  ['char_length', 'length'],
  ['character_length', 'length'],
  ['date_part', 'extract'],
  ['ifnull', 'coalesce'],
  ['len', 'length'],
  ['log', 'log10'],
  ['mod', '%'],
  ['nvl', 'coalesce'],
  ['pow', 'power'],
  ['substr', 'substring'],
]);

export function findFunction(written: string, argumentCount: number): { name: string; definition: FunctionDefinition } {
  const name = ALIASES.get(written) ?? written;
  const definition = DEFINITIONS.get(name);
  if (!definition) {
    const suggestion = nearest(
      written,
      [...DEFINITIONS.keys(), ...ALIASES.keys()].filter((known) => /^\w+$/.test(known)),
    );
    const remedy = suggestion
      ? `Did you mean ${suggestion}()?`
      : "A singular test can use all of the database's functions.";
    throw new TestError(`There is no function ${written}(). ${remedy}`);
  }
  const [least, most] = definition.arity;
  if (argumentCount < least || argumentCount > most) {
    const wanted = most === MANY ? `at least ${least}` : least === most ? `${least}` : `${least} or ${most}`;
    throw new TestError(
      `${written}() takes ${wanted} argument${wanted.endsWith('1') ? '' : 's'}, but got ${argumentCount}.`,
    );
  }
  return { name, definition };
}
