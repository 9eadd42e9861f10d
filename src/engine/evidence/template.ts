import type { Spans } from '../../data/batch.js';
import { MASKED } from '../../rules/masking.js';
import type { Records } from '../records/records.js';

const LONGEST_QUOTE = 80;

/** How a cell enters a template. wasm/assembly/template.ts has the same numbers, and writes the same text. */
export const STYLES = {
  /** As it is. NULL makes the whole text NULL. */
  cell: { code: 2, format: (text: string | null): string | null => text },
  /** As it is, or `NULL`. */
  plain: { code: 3, format: (text: string | null): string => text ?? 'NULL' },
  /** Within a sentence: `'Shipped'`, or `(NULL)`. */
  phrase: { code: 4, format: (text: string | null): string => (text === null ? '(NULL)' : quoted(text)) },
  json: { code: 5, format: (text: string | null): string => JSON.stringify(text) },
} as const;

export type Style = keyof typeof STYLES;

/** The part of a template that differs from record to record. */
export interface TemplateField {
  text(records: Records, row: number): string | null;
  /** A shortcut past `text`: cells that give the same text in this style. */
  cells?(records: Records, rows: Int32Array): { readonly style: Style; readonly spans: Spans } | undefined;
}

/** Makes one column of an invalid row. With no part, it gives NULL. */
export type Template = readonly (string | TemplateField)[];

export function fillTemplate(template: Template, records: Records, row: number): string | null {
  let filled: string | null = null;
  for (const part of template) {
    const text = typeof part === 'string' ? part : part.text(records, row);
    if (text === null) return null;
    filled = filled === null ? text : filled + text;
  }
  return filled;
}

export function columnField(name: string, style: Style): TemplateField {
  const { format } = STYLES[style];
  return {
    text: (records, row) => format(shown(records, name, row)),
    cells(records, rows) {
      const column = records.column(name);
      return column.layout.masked ? undefined : { style, spans: column.spansAt(rows) };
    },
  };
}

/** A cell as it stood in the input, unless it is masked. */
export function shown(records: Records, name: string, row: number): string | null {
  const column = records.column(name);
  const text = column.text(row);
  return text !== null && column.layout.masked ? MASKED : text;
}

/** A value within a sentence. The export's own columns hold it whole. */
export function quoted(text: string | null): string {
  if (text === null) return 'NULL';
  if (text.length <= LONGEST_QUOTE) return `'${text}'`;
  return `'${[...text.slice(0, LONGEST_QUOTE)].slice(0, -1).join('')}…'`;
}
