import { TestError } from '../../data/errors.js';
import { PatternCursor } from './cursor.js';
import { ANY_CHARACTER, literalNode, type PatternNode } from './pattern-tree.js';

const ONE: PatternNode = { kind: 'set', source: ANY_CHARACTER, ignoreCase: false };
const MANY: PatternNode = { kind: 'repeat', item: ONE, min: 0, max: Number.POSITIVE_INFINITY };

export function parseLike(pattern: string, escapeCharacter: string, ignoreCase: boolean): PatternNode {
  if ([...escapeCharacter].length > 1) {
    throw new TestError(`The escape of LIKE must be one character or none, not '${escapeCharacter}'.`);
  }
  const cursor = new PatternCursor(pattern);
  const next = (): string => cursor.next('it ends with its escape character; double it for the character itself');
  const items: PatternNode[] = [{ kind: 'anchor', anchor: 'textStart' }];
  while (cursor.sees(/^./s)) {
    const character = next();
    if (character === escapeCharacter) items.push(literalNode(next(), ignoreCase));
    else if (character === '%') items.push(MANY);
    else items.push(character === '_' ? ONE : literalNode(character, ignoreCase));
  }
  // Without the final `%`, a match is known before the end of the value.
  if (items.at(-1) === MANY) items.pop();
  else items.push({ kind: 'anchor', anchor: 'textEnd' });
  return { kind: 'sequence', items };
}
