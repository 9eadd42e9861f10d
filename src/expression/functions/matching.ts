import { BOOLEAN, TEXT } from '../../data/data-type.js';
import { TestError } from '../../data/errors.js';
import { constant } from '../binding/types.js';
import { compileLike, compileRegex, type Matcher } from '../pattern/pattern.js';
import { RowFault } from '../tree.js';
import { type FunctionDefinition, signature, strict } from './definition.js';

/** The arguments are the value, the pattern and an option: the escape character, or the flags. */
function matching(
  compilePattern: (pattern: string, option: string) => Matcher,
  defaultOption: string,
): FunctionDefinition {
  const { arity, resolve } = signature([TEXT, TEXT, TEXT], BOOLEAN, 1);
  return {
    arity,
    resolve([value, pattern, option = constant(defaultOption, TEXT)], clock, name) {
      return resolve([value!, pattern!, option], clock, name);
    },
    compile(call, context) {
      let last: { pattern: string; option: string; matcher: Matcher } | undefined;
      const matcherFor = (pattern: string, option: string): Matcher => {
        if (last?.pattern !== pattern || last.option !== option) {
          last = { pattern, option, matcher: compilePattern(pattern, option) };
        }
        return last.matcher;
      };
      // A bad constant pattern is the test's error; one that comes from a column is that row's fault.
      const [, pattern, option] = call.args.map((arg) => (arg.kind === 'constant' ? arg.value : null));
      if (typeof pattern === 'string' && typeof option === 'string') matcherFor(pattern, option);
      return strict(([text, ...source]: [string, string, string]) => {
        try {
          return matcherFor(...source).test(text);
        } catch (error) {
          throw error instanceof TestError ? new RowFault(error.message.replace(/\.$/, '')) : error;
        }
      })(call, context);
    },
  };
}

export const MATCHING = {
  like: matching((pattern, escapeCharacter) => compileLike(pattern, escapeCharacter, false), '\\'),
  ilike: matching((pattern, escapeCharacter) => compileLike(pattern, escapeCharacter, true), '\\'),
  regexp_like: matching(compileRegex, ''),
} satisfies Record<string, FunctionDefinition>;
