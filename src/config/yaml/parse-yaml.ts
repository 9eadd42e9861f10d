import type { Problems } from '../problems.js';
import type { Setting } from '../setting.js';
import { Composer, Refusal } from './composer.js';
import { parseLeniently } from './parse-events.js';

const NEEDS_QUOTES = /:\s+(?:[>!]=?\s*\d|!=|\{\{)/;

/** Reads YAML 1.1 as dbt does. Gives nothing for an empty file, or after reporting why it can't be read. */
export function parseYaml(text: string, file: string, maxBytes: number, problems: Problems): Setting | undefined {
  try {
    const parsed = parseLeniently(text);
    return new Composer(parsed.text, parsed.events, file, maxBytes, problems).document();
  } catch (refusal) {
    if (!(refusal instanceof Refusal)) throw refusal;
    const { line, message } = refusal;
    const needsQuotes = NEEDS_QUOTES.test(text.split('\n', line).at(-1) ?? '');
    problems.mistake(
      { file, line },
      message + (needsQuotes ? ' Put quotes around a value that starts with >, ! or {{.' : ''),
    );
    return undefined;
  }
}
