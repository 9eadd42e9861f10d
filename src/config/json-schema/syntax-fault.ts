import { messageOf } from '../../data/errors.js';

const UNEXPECTED_TOKEN = /^Unexpected token '.+?'/s;

/** Where and why the text is not JSON. */
export function syntaxFault(text: string): { line: number; problem: string } | undefined {
  const message = parseMessage(text);
  if (message === undefined) return undefined;
  const token = UNEXPECTED_TOKEN.exec(message)?.[0];
  const position = token ? placeOfToken(text) : Number(/position (\d+)/.exec(message)?.[1] ?? text.length);
  return {
    line: text.slice(0, position).split('\n').length,
    problem: token?.replace('\n', '\\n') ?? message.replace(/(?: in JSON)? at position.*/s, ''),
  };
}

/** The parser gives no position for this fault, so find the shortest start of the text that has it. */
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
