import { isNamedAsCode } from './column-type.js';
import { type ColumnDraft, LEAST_VALUES, type TextForm } from './draft.js';
import { roundedUp } from './slack.js';
import type { TypedTable } from './typed-table.js';

/** With more shapes than this, a column is free text. */
const MOST_SHAPES = 24;
const MOST_ALTERNATIVES = 3;
const LEAST_SHAPE_SHARE = 0.05;
const MOST_STRAY_SHARE = 0.01;
/** How many distinct values it takes to believe in a shape with digits, and in one of letters alone or in a length. */
const LEAST_WITH_DIGITS = 5;
const LEAST_DISTINCT = 10;
const LEAST_PLACEHOLDERS = 3;
const LONGEST_SHAPED = 60;
const LONGEST_ABBREVIATION = 4;
/** Shorter values may all have one length by chance. */
const SHORTEST_FIXED = 8;
const LENGTH_SLACK = 3;
const TOKENS = /\d+|[A-Za-z]+|./gs;
/** Only what every database's patterns can say without a backslash. */
const SHAPED = /^[\w /:.,%+#()@$-]+$/;
const EMAIL = '^[^@ ]+@[^@ ]+[.][^@ ]+$';
const IS_EMAIL = new RegExp(EMAIL);
const LONGEST_EMAIL = 254;

/** A pattern, or else a length, for each of these text columns that has one. */
export async function findTextForms(
  table: TypedTable,
  columns: readonly ColumnDraft[],
): Promise<Map<ColumnDraft, TextForm | undefined>> {
  const all = columns.map((column) => ({ column, shapes: new TextShapes(isNamedAsCode(column.name)) }));
  for await (const batch of columns.length > 0 ? table.batches() : []) {
    for (const { column, shapes } of all) {
      const cells = batch.column(column.name);
      for (let row = 0; cells && row < batch.length; row++) shapes.add(cells.text(row));
    }
  }
  return new Map(all.map(({ column, shapes }) => [column, shapes.form()]));
}

/** A column's values, grouped by shape: `AB-12` and `c-345` are both letters, a hyphen and digits. */
class TextShapes {
  private values = 0;
  private shortest = Number.POSITIVE_INFINITY;
  private longest = 0;
  private readonly distinct = new Set<string>();
  /** Undefined once there are too many. */
  private shapes: Map<string, Shape> | undefined = new Map();

  /** @param isCode The column is named like a code, whose digits have a set width. */
  constructor(private readonly isCode: boolean) {}

  add(text: string | null): void {
    if (text === null) return;
    this.values++;
    const length = /[\ud800-\udbff]/.test(text) ? [...text].length : text.length;
    this.shortest = Math.min(this.shortest, length);
    this.longest = Math.max(this.longest, length);
    if (this.distinct.size < LEAST_VALUES) this.distinct.add(text);
    if (this.shapes === undefined) return;
    const isEmail = length <= LONGEST_EMAIL && IS_EMAIL.test(text);
    const tokens = !isEmail && length <= LONGEST_SHAPED && SHAPED.test(text) ? text.match(TOKENS)! : [];
    const key = isEmail ? EMAIL : tokens.map(classOf).join('');
    if (!this.shapes.has(key)) this.shapes.set(key, new Shape(tokens, isEmail));
    this.shapes.get(key)!.add(text, tokens);
    if (this.shapes.size > MOST_SHAPES) this.shapes = undefined;
  }

  form(): TextForm | undefined {
    if (this.values < LEAST_VALUES) return undefined;
    return this.pattern() ?? this.length();
  }

  private pattern(): TextForm | undefined {
    const shapes = [...(this.shapes?.values() ?? [])].sort((a, b) => b.count - a.count);
    const usual = shapes
      .slice(0, MOST_ALTERNATIVES)
      .filter(({ count, placeholder }) => count >= this.values * (placeholder ? MOST_STRAY_SHARE : LEAST_SHAPE_SHARE));
    const strays = usual.reduce((rest, { count }) => rest - count, this.values);
    const patterns = usual.map((shape) => shape.placeholder ?? shape.pattern(this.isCode));
    if (strays > this.values * MOST_STRAY_SHARE || patterns.includes(undefined)) return undefined;
    if (usual.every(({ placeholder }) => placeholder)) return undefined;
    const regex = patterns.length === 1 ? `^${patterns[0]}$` : `^(${patterns.join('|')})$`;
    const [stray] = shapes.find((shape) => !usual.includes(shape))?.distinct ?? [];
    return { kind: 'pattern', regex, strays, stray: stray?.slice(0, LONGEST_SHAPED) };
  }

  private length(): TextForm | undefined {
    const { shortest, longest, distinct } = this;
    if (distinct.size < LEAST_DISTINCT) return undefined;
    // Hashes and serial numbers have one length. Labels such as `Customer 100` only have it for a while.
    const areCodes = distinct.size === LEAST_VALUES && [...distinct].every((text) => !text.includes(' '));
    if (areCodes && shortest === longest && shortest >= SHORTEST_FIXED) return { kind: 'length', length: longest };
    return { kind: 'longest', length: roundedUp(Math.max(longest, SHORTEST_FIXED) * LENGTH_SLACK) };
  }
}

function literal(text: string): string {
  return text.replaceAll(/[.+()$]/g, '[$&]');
}

function classOf(token: string): string {
  const code = token.charCodeAt(0);
  if (code >= 48 && code <= 57) return '9';
  return (code | 32) >= 97 && (code | 32) <= 122 ? 'a' : token;
}

/** The values of one shape. One with no tokens holds the email addresses, or the values that no pattern describes. */
class Shape {
  count = 0;
  /** The first few. */
  readonly distinct = new Set<string>();
  private readonly parts: readonly Part[];

  constructor(
    tokens: readonly string[],
    private readonly isEmail: boolean,
  ) {
    this.parts = tokens.map((token) => new Part(token));
  }

  add(text: string, tokens: readonly string[]): void {
    this.count++;
    if (this.distinct.size < LEAST_DISTINCT) this.distinct.add(text);
    for (const [place, token] of tokens.entries()) this.parts[place]!.add(token);
  }

  /** The pattern of a word such as `unknown` or `N/A`, if it recurs and is the only value of this shape. */
  get placeholder(): string | undefined {
    const { parts, distinct, count } = this;
    if (distinct.size > 1 || count < LEAST_PLACEHOLDERS || parts.length === 0) return undefined;
    return parts.some(({ kind }) => kind === '9') ? undefined : literal([...distinct][0]!);
  }

  pattern(isCode: boolean): string | undefined {
    const { parts, distinct } = this;
    if (distinct.size < LEAST_WITH_DIGITS) return undefined;
    if (this.isEmail) return EMAIL.slice(1, -1);
    const isAbbreviation = parts.length === 1 && parts[0]!.isAbbreviation && distinct.size >= LEAST_DISTINCT;
    if (!isAbbreviation && !parts.some(({ kind }) => kind === '9')) return undefined;
    const patterns = parts.map((part) => part.pattern(isCode));
    return patterns.includes(undefined) ? undefined : patterns.join('');
  }
}

/** One place in a shape: a run of digits, a run of letters, or a mark. */
class Part {
  readonly kind: string;
  private isConstant = true;
  private hasOneWidth = true;
  private longest = 0;
  private isPadded = false;
  private hasUpper = false;
  private hasLower = false;

  constructor(private readonly first: string) {
    this.kind = classOf(first);
  }

  get isAbbreviation(): boolean {
    return this.kind === 'a' && this.hasOneWidth && this.hasUpper !== this.hasLower;
  }

  add(token: string): void {
    this.isConstant &&= token === this.first;
    this.hasOneWidth &&= token.length === this.first.length;
    this.longest = Math.max(this.longest, token.length);
    this.isPadded ||= token.length > 1 && token[0] === '0';
    if (this.kind !== 'a') return;
    this.hasUpper ||= /[A-Z]/.test(token);
    this.hasLower ||= /[a-z]/.test(token);
  }

  /** Undefined for words, which the next file will have in other numbers and with other marks. */
  pattern(isCode: boolean): string | undefined {
    const { first, hasOneWidth, longest } = this;
    const width = longest === 1 ? '' : `{${longest}}`;
    // A counter with no leading zeros will grow longer.
    if (this.kind === '9') return `[0-9]${hasOneWidth && (this.isPadded || isCode) ? width : '+'}`;
    if (this.kind !== 'a') return literal(first);
    if (this.isConstant && longest > 1) return first;
    if (longest > LONGEST_ABBREVIATION) return undefined;
    return `[${this.hasUpper ? 'A-Z' : ''}${this.hasLower ? 'a-z' : ''}]${hasOneWidth ? width : '+'}`;
  }
}
