/** How to read a table's files. Whatever is left out is detected. */
export interface ReadingOptions {
  readonly delimiter?: string;
  readonly quote?: string;
  readonly escape?: string;
  readonly comment?: string;
  readonly encoding?: string;
  readonly skipRows?: number;
  /** How many rows the header has. A column's name is its cells, joined by spaces. */
  readonly headerRows?: number;
  readonly skipAfterHeader?: number;
  /** Counted upwards from the last row that holds text. */
  readonly skipFooter?: number;
  /** By column: the other names that an input may have for it, besides those in the rules. */
  readonly aliases?: Readonly<Record<string, readonly string[]>>;
  /** With `false`, the declared columns name the fields in order. */
  readonly header?: boolean;
  readonly nullValues?: readonly string[];
  readonly keepQuotedEmpty?: boolean;
  /** Rows of bare delimiters at the end of a CSV file are records of NULLs. */
  readonly keepEmptyRows?: boolean;
  readonly trim?: boolean;
  readonly decimal?: string;
  readonly thousands?: string;
  /** A symbol or code, such as `€` or `USD`, that may stand before or after a number. */
  readonly currency?: string;
  /** `12.5%` is 0.125. */
  readonly percent?: boolean;
  /** `(4.25)` and `4.25-` are negative. */
  readonly accounting?: boolean;
  readonly dateFormat?: string;
  readonly sheet?: string;
  /** Each of a workbook's merged cells has the value that it shows, and not only the first. */
  readonly fillMergedCells?: boolean;
  /** The input is the typed valid side of an earlier run, so the options that describe the sender's file don't apply. */
  readonly typedInput?: boolean;
}

/** Those that say where a sender's records lie in a file, and not how their values are spelled. */
const LAYOUT_OPTIONS: readonly (keyof ReadingOptions)[] = [
  ...(['delimiter', 'quote', 'escape', 'comment', 'encoding', 'header', 'skipRows'] as const),
  ...(['headerRows', 'skipAfterHeader', 'skipFooter'] as const),
];

/** The options that still hold for the same values in a file that rowgate laid out. */
export function withoutLayout(reading: ReadingOptions): ReadingOptions {
  return Object.fromEntries(Object.entries(reading).filter(([key]) => !LAYOUT_OPTIONS.some((each) => each === key)));
}

/** How to cut typed output into cells. Its numbers are in standard notation, and it has every record and empty text. */
export const TYPED_READING: ReadingOptions = { typedInput: true, keepQuotedEmpty: true, keepEmptyRows: true };

export interface Limits {
  /** `--max-record-size` */
  readonly recordBytes: number;
  /** `--max-columns` */
  readonly columns: number;
  /** `--max-json-depth` */
  readonly jsonDepth: number;
  /** `--max-rules-size` */
  readonly rulesBytes: number;
  /** `--max-expression-depth` */
  readonly expressionDepth: number;
}

export const DEFAULT_LIMITS: Limits = {
  recordBytes: 16 * 2 ** 20,
  columns: 16_384,
  jsonDepth: 256,
  rulesBytes: 10_000_000,
  expressionDepth: 200,
};

/** The limits for reading input. Readers use 32-bit offsets, so higher settings are capped. */
export function inputLimits(given: Partial<Limits> | undefined): Limits {
  const capped = (key: keyof Limits): number => Math.min(given?.[key] ?? DEFAULT_LIMITS[key], 2 ** 30);
  return {
    ...DEFAULT_LIMITS,
    recordBytes: capped('recordBytes'),
    columns: capped('columns'),
    jsonDepth: capped('jsonDepth'),
  };
}
