import type { Column, Spans } from '../../data/batch.js';
import { ambiguousField } from '../objects/find-field.js';
import { textColumn } from '../text-column.js';
import { KIND_NESTED, KIND_STRING } from './codes.js';
import type { Tape } from './tape.js';

/** Each record is matched on its own, so that where a block ends changes nothing. */
export function jsonColumn(tape: Tape, name: string): Column | undefined {
  const [best, ...others] = tape.match(name);
  if (!best) return undefined;
  const fields = tape.fieldsOf(best.key);
  const chosen = others.length > 0 ? Array.from(fields, () => best) : [];
  for (const other of others) {
    tape.fieldsOf(other.key).forEach((field, row) => {
      if (field === 0) return;
      if (fields[row] === 0) [fields[row], chosen[row]] = [field, other];
      else if (!chosen[row]!.exact) throw ambiguousField(name, chosen[row]!.path, other.path);
    });
  }
  return fields.some((field) => field !== 0) ? new JsonColumn(tape, fields) : undefined;
}

class JsonColumn implements Column {
  private found: Spans | undefined;

  constructor(
    private readonly tape: Tape,
    private readonly fields: Int32Array,
  ) {}

  text(row: number): string | null {
    const { words, bytes } = this.tape;
    const field = this.fields[row]!;
    if (field === 0 || words[field + 1] === -1) return null;
    const text = bytes.toString('utf8', words[field + 1], words[field + 2]);
    return words[field + 3] === KIND_NESTED ? compactJson(text) : text;
  }

  isJsonLiteral(row: number): boolean {
    const { words } = this.tape;
    const field = this.fields[row]!;
    return field !== 0 && words[field + 1] !== -1 && words[field + 3] !== KIND_STRING;
  }

  spans(): Spans {
    this.found ??= this.spansInPlace() ?? textColumn(Array.from(this.fields, (_, row) => this.text(row))).spans();
    return this.found;
  }

  /** Undefined if any value is nested, since that must be made compact. */
  private spansInPlace(): Spans | undefined {
    const { fields } = this;
    const { words, bytes } = this.tape;
    const starts = new Int32Array(fields.length);
    const ends = new Int32Array(fields.length);
    for (let row = 0; row < fields.length; row++) {
      const field = fields[row]!;
      if (field !== 0 && words[field + 3] === KIND_NESTED) return undefined;
      starts[row] = field === 0 ? -1 : words[field + 1]!;
      ends[row] = field === 0 ? -1 : words[field + 2]!;
    }
    return { bytes, starts, ends };
  }
}

/** Drops the white space between the tokens of valid JSON, and keeps every token as it was written. */
export function compactJson(json: string): string {
  let compact = '';
  let kept = 0;
  let inString = false;
  for (let at = 0; at < json.length; at++) {
    const character = json[at]!;
    if (character === '\\') at++;
    else if (character === '"') inString = !inString;
    else if (!inString && character <= ' ') {
      compact += json.slice(kept, at);
      kept = at + 1;
    }
  }
  return compact + json.slice(kept);
}
