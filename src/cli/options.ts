import { type Command, InvalidArgumentError, Option } from 'commander';
import { INDIRECT_SELECTIONS } from '../config/select/parse-selection.js';
import type { Limits, ReadingOptions } from '../data/reading-options.js';
import { DIALECT_NAMES } from '../databases/registry.js';
import { isDatabaseUrl, withoutSecrets } from '../databases/url.js';
import { FORMATS } from '../formats/registry.js';
import type { RunOptions } from '../run/options.js';
import { interruption } from './exit-status.js';
import { standardInput } from './standard-input.js';

/** The parsed values of the flags below. */
export interface CommonFlags extends Omit<RunOptions, 'reading' | 'limits'>, ReadingOptions {
  readonly alias?: ReadingOptions['aliases'];
  readonly maxRecordSize?: number;
  readonly maxColumns?: number;
  readonly maxJsonDepth?: number;
  readonly maxRulesSize?: number;
  readonly maxExpressionDepth?: number;
}

export function withRuleOptions(command: Command): Command {
  return command
    .optionsGroup('Rules:')
    .option(
      '--rules <path>',
      'a YAML file, a JSON Schema file or a directory (default: rowgate.yml, or the dbt project here)',
    )
    .option('--vars <yaml>', 'values for var()')
    .option('-t, --target <name>', 'target.name in Jinja; with --source dbt, the output of the profile')
    .option(
      '-s, --select <tests>',
      "test names, tables, or dbt's selectors such as tag:x, +orders or path:models/marts; may be repeated",
      repeated,
    )
    .option('--exclude <tests>', 'tests to leave out, named in the same ways', repeated)
    .option('--selector <name>', 'a selector from selectors.yml, in place of --select and --exclude')
    .option('--state <directory>', "an earlier dbt run's artifacts, for selectors such as state:modified")
    .addOption(
      new Option('--indirect-selection <mode>', 'when a test is selected through its tables (default: eager)').choices(
        INDIRECT_SELECTIONS,
      ),
    )
    .option('--freshness', "add the sources' freshness checks, as tests")
    .option(
      '--skip-unrunnable',
      'skip tests that need an absent macro or parent table, or SQL that only a database knows',
    )
    .option(
      '--timezone <zone>',
      "the zone of the current date and of instants with no offset (default: the process's)",
    );
}

export function withReadingOptions(command: Command): Command {
  command
    .optionsGroup('Reading (these override the rules):')
    .addOption(
      new Option('--input-format <format>', 'the format of every input (default: found from the input)').choices(
        FORMATS.map(({ name }) => name),
      ),
    )
    .option(
      '--delimiter <character>',
      'what separates fields; "tab" for a tab (default: found from the input)',
      character,
    )
    .option('--quote <character>', 'the mark around a quoted field; empty for none')
    .option('--escape <character>', 'the mark before a quote within quotes (default: the quote is doubled)')
    .option('--comment <character>', 'skip the lines that start with this')
    .option('--encoding <name>', 'the encoding of the text, such as windows-1252')
    .option('--skip-rows <count>', 'skip lines above the header', wholeNumber(0))
    .option('--header-rows <count>', "rows whose cells are joined into the columns' names", wholeNumber(1))
    .option('--skip-after-header <count>', 'skip rows under the header, such as one of units', wholeNumber(0))
    .option('--skip-footer <count>', 'skip rows at the end, such as a total', wholeNumber(0))
    .option('--alias <column=name>', 'another name that the input may have for a column; may be repeated', alias)
    .option('--no-header', 'there is no header: the declared columns name the fields, in order')
    .option('--null-values <a,b>', 'texts that mean NULL', commaList)
    .option('--keep-quoted-empty', '"" is an empty string, and not NULL')
    .option('--keep-empty-rows', 'rows of bare separators at the end are records of NULLs')
    .option('--trim', 'remove spaces around values')
    .option('--decimal <character>', 'the decimal mark')
    .option('--thousands <character>', 'the thousands separator')
    .option('--currency <symbol>', 'a symbol or code that may stand before or after a number')
    .option('--percent', 'read 12.5% as 0.125')
    .option('--accounting', 'read (4.25) and 4.25- as negative')
    .option('--date-format <format>', 'how dates are written, such as dd/MM/yyyy, epoch_millis or excel_serial')
    .option('--sheet <name>', "a workbook's sheet (default: the first visible one)")
    .option('--fill-merged-cells', 'each merged cell has the value that it shows')
    .option('--typed-input', 'the inputs were written by --typed, so set the reading options aside')
    .optionsGroup('Resources and limits:')
    .option('--threads <count>', 'default: the cores', wholeNumber(1))
    .option('--max-memory <size>', 'beyond this, keys move to files in TMPDIR (default: 512MB)', byteSize)
    .option('--block-size <size>', 'how much input makes a batch; it changes no result', byteSize)
    .option('--max-record-size <size>', 'default: 16MB', byteSize)
    .option('--max-columns <count>', 'default: 16384', wholeNumber(1))
    .option('--max-json-depth <depth>', 'default: 256', wholeNumber(1));
  return withRuleLimits(command);
}

export function withRuleLimits(command: Command): Command {
  return command
    .option('--max-rules-size <size>', 'default: 10MB', byteSize)
    .option('--max-expression-depth <depth>', 'default: 200', wholeNumber(1));
}

export function runOptionsOf(inputs: readonly string[], flags: CommonFlags): RunOptions {
  const { delimiter, quote, comment, encoding, skipRows, nullValues, keepQuotedEmpty, trim } = flags;
  const { decimal, thousands, dateFormat, sheet, keepEmptyRows, headerRows, skipAfterHeader, skipFooter } = flags;
  const reading: ReadingOptions = {
    ...{ fillMergedCells: flags.fillMergedCells, typedInput: flags.typedInput },
    ...{ delimiter, quote, escape: flags.escape, comment, encoding, skipRows, nullValues, keepQuotedEmpty, trim },
    ...{ decimal, thousands, dateFormat, sheet, keepEmptyRows, header: flags.header === false ? false : undefined },
    ...{ headerRows, skipAfterHeader, skipFooter, aliases: flags.alias },
    ...{ currency: flags.currency, percent: flags.percent, accounting: flags.accounting },
  };
  const limits: Partial<Limits> = {
    recordBytes: flags.maxRecordSize,
    columns: flags.maxColumns,
    jsonDepth: flags.maxJsonDepth,
    rulesBytes: flags.maxRulesSize,
    expressionDepth: flags.maxExpressionDepth,
  };
  return {
    ...flags,
    inputs,
    stdin: standardInput(inputs),
    reading: onlyGiven(reading),
    limits: onlyGiven(limits),
    maskKey: process.env.ROWGATE_MASK_KEY || undefined,
    signal: interruption(),
  };
}

function onlyGiven<T extends object>(options: T): Partial<T> {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)) as Partial<T>;
}

export interface DialectFlags {
  readonly dialect: string;
  readonly database?: string;
  readonly schema?: string;
  readonly exportName?: string;
}

export function withDialectOptions(command: Command): Command {
  return command
    .optionsGroup('SQL:')
    .addOption(
      new Option('--dialect <dialect>', 'the database that the SQL is for')
        .choices(DIALECT_NAMES)
        .makeOptionMandatory(),
    )
    .option('--database <name>', "the database, catalog or project (default: the session's)")
    .option('--schema <name>', 'holds the tables and the export table (default: analytics)')
    .option('--export-name <name>', "the export table is ATA_INVALID_RECORDS_<name> (default: the rule set's name)");
}

export function scriptText(statements: readonly string[]): string {
  return `${statements.join(';\n\n')};\n`;
}

const UNITS = ['', 'k', 'm', 'g', 't'];

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (Number(text) > Number.MAX_SAFE_INTEGER)
      throw new InvalidArgumentError('That is too large. Give a smaller number.');
    if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number, at least ${least}.`);
  };
}

/** `512MB`, `64k` or `2GiB`, each in powers of 1024. */
function byteSize(text: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)\s*([kmgt]?)(?:i?b)?$/.exec(text.toLowerCase()) ?? [];
  const bytes = Math.round(Number(amount) * 1024 ** UNITS.indexOf(unit));
  if (bytes >= 1) return bytes;
  throw new InvalidArgumentError('Give a size, such as 512MB.');
}

export function commaList(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(',').map((item) => item.trim())];
}

export function repeated(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

function alias(text: string, earlier: ReadingOptions['aliases'] = {}): ReadingOptions['aliases'] {
  const [, column, name] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (column === undefined) throw new InvalidArgumentError("Give a column and its other name, such as 'sku=Item No'.");
  return { ...earlier, [column]: [...(Object.hasOwn(earlier, column) ? earlier[column]! : []), name!] };
}

/** A shell makes a tab hard to type. */
function character(text: string): string {
  return text === '\\t' || text === 'tab' ? '\t' : text;
}

/** Removes passwords from Commander's errors, which quote the bad argument, such as a mistyped `--exprot=URL`. */
export function outputError(message: string, write: (text: string) => void): void {
  const urls = process.argv.map((argument) => argument.replace(/^--[\w-]+=/, '')).filter(isDatabaseUrl);
  write(urls.reduce((text, url) => text.replaceAll(url, () => withoutSecrets(url)), message));
}
