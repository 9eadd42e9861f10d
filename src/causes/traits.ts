import type { Column } from '../data/batch.js';
import { formatValue } from '../data/format-value.js';
import { readMoment } from '../data/spelling/read-moment.js';
import { Moment, type Spelling } from '../data/value.js';
import type { Trait } from './cause.js';

// A trait is held as one string, its key: a letter for its kind, and then its text.
const NULL_KEY = 'n';
const VALUE = 'v';
const DAY = 'd';

const LONGEST_VALUE = 200;
const REMEMBERED = 4096;
const ISO_DAY = /^\d{4}-\d\d-\d\d(?:$|[ T]\d)/;
const MAY_BE_DAY = /^(?=.{6,48}$).*\w[-/., ]{1,2}\w+[-/., ]{1,2}\d/;

export function traitOf(key: string): Trait {
  return { value: key === NULL_KEY ? null : key.slice(1), kind: key.startsWith(DAY) ? 'day' : 'value' };
}

/** Reads the traits of one column. A timestamp counts for the day that is written in it. */
export class TraitReader {
  private readonly days = new Map<string, string>();

  /** @param holdsDays The column is declared so, which makes `20250131` a day and not a number. */
  constructor(
    private readonly spelling: Spelling,
    private readonly holdsDays: boolean,
  ) {}

  /** Undefined for text that is too long to be a label. */
  keyAt(column: Column | undefined, row: number): string | undefined {
    const text = column?.text(row) ?? null;
    if (text === null) return NULL_KEY;
    if (text.length > LONGEST_VALUE) return undefined;
    if (ISO_DAY.test(text)) return DAY + text.slice(0, 10);
    return this.holdsDays || MAY_BE_DAY.test(text) ? this.spelledDay(text) : VALUE + text;
  }

  private spelledDay(text: string): string {
    let key = this.days.get(text);
    if (key === undefined) {
      const value = readMoment(text.trim(), this.spelling, 'timestamp');
      const day = value instanceof Moment ? formatValue(value, this.spelling.timezone)?.slice(0, 10) : undefined;
      key = day === undefined ? VALUE + text : DAY + day;
      if (this.days.size >= REMEMBERED) this.days.clear();
      this.days.set(text, key);
    }
    return key;
  }
}
