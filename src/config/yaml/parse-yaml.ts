// js-yaml reads here because it starts about four times as fast as the yaml package, which edits rules.
import { type Event, parseEvents, YAMLException } from 'js-yaml';
import type { Problems } from '../problems.js';
import type { Setting } from '../setting.js';
import { Composer, MAX_DEPTH, Refusal } from './composer.js';

const NEEDS_QUOTES = /:\s+(?:[>!]=?\s*\d|!=|\{\{)/;

/** Reads YAML 1.1 as dbt does. Gives nothing for an empty file, or after reporting why it can't be read. */
export function parseYaml(text: string, file: string, maxBytes: number, problems: Problems): Setting | undefined {
  try {
    return new Composer(text, eventsOf(text), file, maxBytes, problems).document();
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

function eventsOf(text: string): Event[] {
  try {
    return parseEvents(text, { maxDepth: MAX_DEPTH });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw new Refusal((error.mark?.line ?? 0) + 1, `this is not valid YAML: ${error.reason}.`);
  }
}
