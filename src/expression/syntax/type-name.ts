import type { DataType } from '../../data/data-type.js';
import { parseDataType } from '../../data/type-names.js';
import type { TokenCursor } from './tokens.js';

export function parseTypeName(cursor: TokenCursor): DataType {
  const first = cursor.peek();
  if (first.kind !== 'word') cursor.expected('a type');
  let name = cursor.take().text;
  if (['precision', 'varying'].includes(cursor.keyword())) name += ` ${cursor.take().text}`;
  if (cursor.accept('(')) {
    const sizes: string[] = [];
    do sizes.push(cursor.peek().kind === 'number' ? cursor.take().text : cursor.expected('a number'));
    while (cursor.accept(','));
    cursor.expect(')');
    name += `(${sizes.join(',')})`;
  }
  for (const word of ['with', 'without']) if (cursor.accept(word, 'time', 'zone')) name += ` ${word} time zone`;
  const type = parseDataType(name);
  if (type === undefined || type.kind === 'untyped') {
    return cursor.fail(`${name} is not a known type; try integer, numeric, text, boolean, date or timestamp`, first);
  }
  return type;
}
