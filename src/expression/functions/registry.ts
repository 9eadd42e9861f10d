import { nearest } from '../../data/suggest.js';
import { parseDataType } from '../../data/type-names.js';
import { SHORTHAND_NAMES } from '../shorthands/expand.js';
import { hasOwnSyntax } from '../syntax/calls.js';
import { UnknownSql } from '../tree.js';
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
    if (SHORTHAND_NAMES.includes(name)) throw new UnknownSql(`${name}() is not known with these arguments.`);
    const suggestion = nearest(
      written,
      [...DEFINITIONS.keys(), ...ALIASES.keys(), ...SHORTHAND_NAMES].filter((known) => /^\w+$/.test(known)),
    );
    const remedy = suggestion
      ? `Did you mean ${suggestion}()?`
      : "A singular test can use all of the database's functions.";
    throw new UnknownSql(`There is no function ${written}(). ${remedy}`);
  }
  const [least, most] = definition.arity;
  if (argumentCount < least || argumentCount > most) {
    const wanted = most === MANY ? `at least ${least}` : least === most ? `${least}` : `${least} or ${most}`;
    throw new UnknownSql(
      `${written}() takes ${wanted} argument${wanted.endsWith('1') ? '' : 's'}, but got ${argumentCount}.`,
    );
  }
  return { name, definition };
}

/** Words that a bracket may follow without being a function. */
const KEYWORDS =
  /^(?:and|or|not|in|any|all|some|as|on|by|is|when|then|else|case|from|where|having|select|join|using|over|filter|exists|group|like|ilike|between|distinct|varying)$/;

/** Names the first function that is not known, in SQL that could not be parsed. */
export function unknownFunctionIn(sql: string): string | undefined {
  const isKnown = (name: string): boolean =>
    DEFINITIONS.has(ALIASES.get(name) ?? name) || SHORTHAND_NAMES.includes(name) || hasOwnSyntax(name);
  const unknown = [...sql.toLowerCase().matchAll(/'[^']*'|"[^"]*"|--.*|(\w+)(\s*\()?/g)].find(
    ([, name, bracket]) => bracket && !KEYWORDS.test(name!) && !isKnown(name!) && !parseDataType(name!),
  );
  return unknown && `There is no function ${unknown[1]}().`;
}
