import { type Event, parseEvents, YAMLException } from 'js-yaml';
import type { Problems } from '../problems.js';
import type { Setting } from '../setting.js';
import { Composer, MAX_DEPTH, YamlError } from './composer.js';

// js-yaml parses the rules because it is over three times as fast as the yaml package, which only `calibrate` loads.

/** The text is parsed again after each fix to its spacing. This limits the total number of characters parsed. */
const MAX_WORK = 500_000_000;

export interface ParsedEvents {
  readonly events: readonly Event[];
  /** The text that the events point into. It has the same lines as the original. */
  readonly text: string;
  /** Where spaces were added to it, in order. */
  readonly padding: readonly { readonly at: number; readonly length: number }[];
}

/**
 * dbt's reader lets the later lines of a bracketed list or a quoted text stand at any indentation, and a comment touch
 * a closing quote. Projects rely on it, so the spaces that strict YAML asks for are added. They change no value.
 */
export function parseLeniently(original: string): ParsedEvents {
  const padding: { at: number; length: number }[] = [];
  let text = original;
  let widest: number | undefined;
  for (let work = 0; ; ) {
    try {
      return { events: parseEvents(text, { maxDepth: MAX_DEPTH }), text, padding };
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const { position: at = 0, line = 0 } = error.mark ?? {};
      widest ??= widestIndentation(original);
      const touches = /^['"\]}]#$/.test(text.slice(at - 1, at + 1));
      const length = error.reason === 'deficient indentation' ? widest + 1 : touches ? 1 : 0;
      const last = padding.at(-1);
      work += at;
      if (length === 0 || (last && at <= last.at + last.length) || work > MAX_WORK || text.length > MAX_WORK / 10) {
        throw new YamlError(line + 1, `this is not valid YAML: ${error.reason}.${pastingHint(original, line)}`);
      }
      padding.push({ at, length });
      text = text.slice(0, at) + ' '.repeat(length) + text.slice(at);
    }
  }
}

/** A hint for what pasting from a web page leaves behind. The parser may report only a later line. */
function pastingHint(text: string, line: number): string {
  const lines = text.split(/\r\n?|\n/, line + 1);
  if (lines.some((each) => /^\ufeff?```/.test(each))) return ' Remove the Markdown fence.';
  const spaced = lines.findLastIndex((each) => /(^ *|[:-])\u00a0/.test(each));
  return spaced < 0 ? '' : ` Line ${spaced + 1} has a no-break space: replace it with a plain one.`;
}

function widestIndentation(text: string): number {
  return (text.match(/^[ -]+/gm) ?? []).reduce((widest, { length }) => Math.max(widest, length), 0);
}

const NEEDS_QUOTES = /:\s+(?:[>!]=?\s*\d|!=|\{\{)/;

/** Parses YAML 1.1 as dbt does. Returns undefined for an empty file, or after reporting why it can't be parsed. */
export function parseYaml(text: string, file: string, maxBytes: number, problems: Problems): Setting | undefined {
  try {
    const parsed = parseLeniently(text);
    return new Composer(parsed.text, parsed.events, file, maxBytes, problems).document();
  } catch (refusal) {
    if (!(refusal instanceof YamlError)) throw refusal;
    const { line, message } = refusal;
    const needsQuotes = NEEDS_QUOTES.test(text.split('\n', line).at(-1) ?? '');
    problems.mistake(
      { file, line },
      message + (needsQuotes ? ' Put quotes around a value that starts with >, ! or {{.' : ''),
    );
    return undefined;
  }
}
