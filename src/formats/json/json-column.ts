import type { Column, NumberReading, Numbers, Spans } from '../../data/batch.js';
import { FIELDS_AT, KIND_NESTED, KIND_STRING, NUMBERS_AT, SPANS_AT } from '../../wasm/assembly/json/codes.js';
import { decodeUnusual } from '../decode-numbers.js';
import { ambiguousField } from '../objects/find-field.js';
import { textColumn } from '../text-column.js';
import type { Tape } from './tape.js';

/** Each record is matched on its own, so that where a block ends changes nothing. */
export function jsonColumn(tape: Tape, name: string): Column | undefined {
  const [best, ...others] = tape.match(name).flatMap((match) => {
    const fields = tape.fieldsOf(match.key);
    return fields ? [{ ...match, fields }] : [];
  });
  if (!best) return undefined;
  const { fields } = best;
  const chosen = others.length > 0 ? Array.from(fields, () => best) : [];
  for (const other of others) {
    other.fields.forEach((field, row) => {
      if (field === 0) return;
      if (fields[row] === 0) [fields[row], chosen[row]] = [field, other];
      else if (!chosen[row]!.exact) throw ambiguousField(name, chosen[row]!.path, other.path);
    });
  }
  return new JsonColumn(tape, fields);
}

const MOMENT_KINDS = ['date', 'timestamp', 'instant'];
const FLOAT_SCALE = -1;
const LARGEST_KERNEL_SCALE = 15;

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

  numbers(reading: NumberReading): Numbers | undefined {
    const scale = reading.kind === 'scaled' ? reading.scale : FLOAT_SCALE;
    if (reading.kind === 'boolean' || scale > LARGEST_KERNEL_SCALE) return undefined;
    const { scanner, words, length } = this.tape;
    const kind = MOMENT_KINDS.indexOf(reading.kind);
    words.set(this.fields, FIELDS_AT / 4);
    const unusualCount = kind < 0 ? scanner.readNumbers(length, scale) : scanner.readMoments(length, kind);
    const values = new Float64Array(words.buffer, NUMBERS_AT, length).slice();
    return unusualCount === 0 ? { values, unusualCount } : decodeUnusual(this.spans(), values, reading);
  }

  private spansInPlace(): Spans | undefined {
    const { scanner, words, bytes, length } = this.tape;
    words.set(this.fields, FIELDS_AT / 4);
    if (!scanner.writeSpans(length)) return undefined;
    const both = words.slice(SPANS_AT / 4, SPANS_AT / 4 + length * 2);
    return { bytes, starts: both.subarray(0, length), ends: both.subarray(length) };
  }
}

/** Drops the white space between the tokens of valid JSON, and keeps every token as it was written. */
function compactJson(json: string): string {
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
