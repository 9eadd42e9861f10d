import { fileURLToPath } from 'node:url';
import { messageOf, RowgateError } from '../../data/errors.js';
import type { JsonSchemaBundle } from '../../rules/shape.js';
import type { TextReader } from '../read-text.js';
import { createMetaAjv } from './create-ajv.js';
import { mapNumerals, parseJson, wrapNumeral } from './exact-numbers.js';
import { isObject, subschemasOf } from './subschemas.js';

type Draft = JsonSchemaBundle['draft'];

export function schemaError(url: string, complaint: string): RowgateError {
  const file = url.endsWith('?inline') ? undefined : fileURLToPath(url);
  const place = file === undefined ? 'The inline JSON Schema' : `The JSON Schema ${file}`;
  return new RowgateError(`${place} ${complaint}`, { code: 'RULES_INVALID', file });
}

export function readSchemaFile(url: string, files: TextReader): unknown {
  const text = files.read(fileURLToPath(url)).replace(/^\ufeff/, '');
  const fault = syntaxFault(text);
  if (fault) throw schemaError(url, `is not valid JSON at line ${fault.line}: ${fault.problem}.`);
  return parseJson(text, (numeral) => JSON.stringify(wrapNumeral(numeral)));
}

function statedDraft(url: string, document: unknown): Draft | undefined {
  const stated = isObject(document) ? document.$schema : undefined;
  if (stated === undefined || /json-schema\.org\/schema#?$/.test(String(stated))) return undefined;
  const draft = /json-schema\.org\/(?:draft\/)?(draft-0[467]|2019-09|2020-12)\//.exec(String(stated))?.[1];
  if (draft !== undefined) return draft.startsWith('draft') ? 'draft-07' : (draft as Draft);
  throw schemaError(
    url,
    `has the $schema ${JSON.stringify(stated)}. Use draft-04, draft-06, draft-07, 2019-09 or 2020-12.`,
  );
}

/** Without `$schema`, the latest draft is assumed, unless `items` is a list as in the earlier drafts. */
export function draftOf(url: string, document: unknown): Draft {
  const listsItems = (schema: unknown): boolean =>
    isObject(schema) && (Array.isArray(schema.items) || subschemasOf(schema).some(([, inner]) => listsItems(inner)));
  return statedDraft(url, document) ?? (listsItems(document) ? '2019-09' : '2020-12');
}

/** Returns a function that refuses a document which is no schema of the draft, naming all its mistakes. */
export function schemaChecker(draft: Draft): (url: string, document: unknown) => void {
  const ajv = createMetaAjv(draft);
  return (url, document) => {
    if (!isObject(document) && typeof document !== 'boolean') throw schemaError(url, 'must be an object.');
    const plain = mapNumerals(document, Number);
    if (ajv.validateSchema(isObject(plain) ? { ...plain, $schema: undefined } : {})) return;
    const mistakes = new Map<string, string>();
    for (const { instancePath, message, params } of ajv.errors ?? []) {
      const allowed = Array.isArray(params.allowedValues) ? `: ${params.allowedValues.join(', ')}` : '';
      if (!mistakes.has(instancePath)) mistakes.set(instancePath, `\n  ${instancePath} ${message}${allowed}`);
    }
    throw schemaError(url, `is not a valid ${draft} schema:${[...mistakes.values()].join('')}`);
  };
}

const UNEXPECTED_TOKEN = /^Unexpected token '.+?'/s;

/** Where and why the text is not JSON. */
function syntaxFault(text: string): { line: number; problem: string } | undefined {
  const message = parseMessage(text);
  if (message === undefined) return undefined;
  const token = UNEXPECTED_TOKEN.exec(message)?.[0];
  const position = token ? placeOfToken(text) : Number(/position (\d+)/.exec(message)?.[1] ?? text.length);
  return {
    line: text.slice(0, position).split('\n').length,
    problem: token?.replace('\n', '\\n') ?? message.replace(/(?: in JSON)? at position.*/s, ''),
  };
}

/** JSON.parse gives no position for this error, so search for the shortest prefix of the text that has it. */
function placeOfToken(text: string): number {
  let [without, within] = [0, text.length];
  while (within - without > 1) {
    const middle = (without + within) >> 1;
    if (UNEXPECTED_TOKEN.test(parseMessage(text.slice(0, middle)) ?? '')) within = middle;
    else without = middle;
  }
  return without;
}

function parseMessage(text: string): string | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
