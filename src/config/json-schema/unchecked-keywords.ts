import { nearest } from '../../data/suggest.js';
import type { CompiledSchema } from './compiled-schema.js';
import { ASSERTIONS } from './constraints.js';
import { isObject, reachableSchemas } from './subschemas.js';

const KEYWORDS = [
  ...ASSERTIONS,
  ...['required', 'properties', 'patternProperties', 'additionalProperties', 'additionalItems', 'items', 'allOf'],
  ...['minContains', 'maxContains', 'prefixItems', 'unevaluatedProperties', 'unevaluatedItems'],
  ...['dependencies', 'dependentRequired', 'dependentSchemas'],
];

const NOTE = /^(?:x-|\$|(?:id|example)$)/;

/** Shorter words, such as `note`, can resemble a keyword by chance. */
const SHORTEST_MISSPELLING = 6;

/**
 * What a validator would silently ignore although it was meant to be checked, such as a mistyped keyword. Maps a test
 * id to the reason.
 * @param trustsPatterns An unknown format counts as checked by a pattern beside it, as Zod writes its own formats.
 */
export function uncheckedKeywords({ bundle, formats }: CompiledSchema, trustsPatterns = false): Map<string, string> {
  const reasons = new Map<string, string>();
  for (const schema of reachableSchemas(bundle)) {
    const { format, properties } = schema;
    if (typeof format === 'string' && !formats.includes(format) && !(trustsPatterns && 'pattern' in schema)) {
      const meant = nearest(format, formats);
      const remedy = meant === undefined ? 'Use a pattern instead.' : `Did you mean '${meant}'?`;
      reasons.set(`unknown_format:${format}`, `The format '${format}' is not known, so it can't be checked. ${remedy}`);
    }
    if (isObject(properties) && Object.hasOwn(properties, '__proto__')) {
      reasons.set('properties:__proto__', "A property named __proto__ can't be checked. Use patternProperties for it.");
    }
    for (const word of Object.keys(schema)) {
      const meant = misspelled(word);
      if (meant === undefined) continue;
      const remedy = `Did you mean '${meant}'? If it is a note of your own, name it 'x-${word}'.`;
      reasons.set(`unknown_keyword:${word}`, `'${word}' is no JSON Schema keyword. ${remedy}`);
    }
  }
  return reasons;
}

/** The other keys that check nothing. They may be notes, or another draft's or another validator's keywords. */
export function ignoredKeys({ bundle, keywords }: CompiledSchema): string[] {
  const ignored = [...reachableSchemas(bundle)].flatMap((schema) =>
    Object.keys(schema).filter((word) =>
      /^(?:then|else)$/.test(word) ? !('if' in schema) : !keywords.has(word) && !NOTE.test(word),
    ),
  );
  return [...new Set(ignored)].filter((word) => misspelled(word) === undefined);
}

/** The keyword that this word is probably a typo of. */
function misspelled(word: string): string | undefined {
  if (word.length < SHORTEST_MISSPELLING || NOTE.test(word) || KEYWORDS.includes(word)) return undefined;
  const meant = nearest(word, KEYWORDS);
  return meant !== undefined && Math.abs(meant.length - word.length) <= 2 ? meant : undefined;
}
