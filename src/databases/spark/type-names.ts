import { type DataType, type NamedType, TEXT } from '../../data/data-type.js';
import { parseDataType } from '../../data/type-names.js';
import { spark } from './dialect.js';

/** What a type's name in a description means. One that rowgate lacks is text. */
export function describedType(name: string): DataType {
  if (/^interval (?:day|hour|minute|second)/.test(name)) return { kind: 'interval' };
  const type = parseDataType(name, spark.ownTypes) ?? TEXT;
  if (type.kind !== 'text') return type;
  if (name.startsWith('char(')) return { ...type, holds: 'padded' };
  return name.startsWith('struct<') ? { ...type, fields: fieldsOf(name.slice('struct<'.length, -1)) } : type;
}

/** From `a:int,b:struct<c:decimal(9,2)>`. */
function fieldsOf(list: string): NamedType[] {
  const fields = [''];
  let depth = 0;
  for (const character of list) {
    depth += Number('<('.includes(character)) - Number('>)'.includes(character));
    if (character === ',' && depth === 0) fields.push('');
    else fields[fields.length - 1] += character;
  }
  return fields.flatMap((field) => {
    const colon = field.indexOf(':');
    return colon < 0 ? [] : { name: field.slice(0, colon), type: describedType(field.slice(colon + 1)) };
  });
}
