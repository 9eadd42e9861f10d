import type { Worker } from 'node:worker_threads';
import type { Selection } from '../config/select-tests.js';
import type { RowgateError } from '../data/errors.js';
import type { Limits, ReadingOptions } from '../data/reading-options.js';
import type { ExportDestination } from '../export/destination.js';
import type { Publication } from '../export/publication.js';
import type { InputFormat } from '../formats/registry.js';
import type { RunHistory } from '../history/run-history.js';
import type { FailureAnalysis } from '../report/failure-analysis.js';
import type { Suite } from '../rules/suite.js';
import type { Samples, Summary } from '../verdict/summary.js';
import type { Reference } from './references/reference.js';

/** The options of `rowgate test`, by the names of its flags. */
export interface RunOptions extends Selection {
  /** A path, or loaded rules. Default: `rowgate.yml` or the dbt project in the current directory. */
  readonly rules?: string | Suite | undefined;
  /** Values for `var()`, as an object or as YAML text. */
  readonly vars?: Readonly<Record<string, unknown>> | string | undefined;
  /** Files, directories, `TABLE=GLOB`, and `-` for `stdin`. */
  readonly inputs?: readonly string[] | undefined;
  /** The bytes that `-` stands for. They are also read when no input is named. */
  readonly stdin?: AsyncIterable<Uint8Array> | undefined;
  /** Parent tables, by name. They serve other tables' tests, and their own tests need an input. */
  readonly references?: Readonly<Record<string, Reference>> | undefined;
  readonly inputFormat?: InputFormat | undefined;
  /** They override those in the rules. */
  readonly reading?: ReadingOptions | undefined;
  readonly limits?: Partial<Limits> | undefined;
  /** A database URL, or `dbt` for the connection in profiles.yml: run the tests there. */
  readonly source?: string | undefined;
  /** With `source: 'dbt'`. Default: DBT_PROFILE, or the project's. */
  readonly profile?: string | undefined;
  /** Holds profiles.yml. Default: DBT_PROFILES_DIR, the current directory, `~/.dbt` or the project. */
  readonly profilesDir?: string | undefined;
  /** `target.name`, and with `source: 'dbt'` the profile's output. Default: DBT_TARGET, or the profile's. */
  readonly target?: string | undefined;

  /** `true`, with `source`, writes the export table in that database. */
  readonly export?: ExportDestination | true | undefined;
  readonly exportName?: string | undefined;
  readonly writeStrategy?: 'append' | 'replace' | undefined;
  readonly keep?: number | undefined;
  readonly attributes?: readonly string[] | undefined;
  readonly storeFailures?: boolean | undefined;
  /** A directory or database URL; `true`, with `source`, is that database. Default: `target`. */
  readonly store?: string | true | undefined;
  readonly schema?: string | undefined;
  /** Default: true. */
  readonly escapeFormulas?: boolean | undefined;
  /**
   * The secret for hashing masked key columns, in the export and in a baseline. Default: a new random key for each run.
   */
  readonly maskKey?: string | undefined;

  /** Where to write the HTML report. */
  readonly report?: string | undefined;
  /** Where to write dbt's run_results.json. */
  readonly runResults?: string | undefined;
  /** A directory or database URL that keeps a record of each run. Monitors learn from it. */
  readonly history?: string | undefined;
  /** The time under which `history` keeps this run, for a backfill. Text is an ISO date or time. Default: now. */
  readonly asOf?: string | Date | undefined;

  /** Where the records that failed no error-severity rule go: a file, a directory, `-` or a database's URL. */
  readonly valid?: string | undefined;
  /** Write `valid` as it was read, with the declared names and types, in the format of its extension. */
  readonly typed?: boolean | undefined;
  /** Where the others go, with the rules that they failed. */
  readonly invalid?: string | undefined;
  /** Publish `valid` even when a test fails. */
  readonly allowPartial?: boolean | undefined;
  /** A file, or a database with a table of the same name: records that were loaded before, whose keys are taken. */
  readonly accepted?: string | undefined;
  /** `free`: a record that fails an error-severity test does not take its keys. Default: `taken`. */
  readonly rejectedKeys?: 'taken' | 'free' | undefined;
  /** Treats the input as endless: each so many records, or each duration such as `30s`, is a run. */
  readonly window?: number | string | undefined;
  /** How far back a unique test looks, in the same units. Default: to the start of the window. */
  readonly horizon?: number | string | undefined;
  /** Gets each window's outcome, once its invalid rows are durable. */
  readonly onWindow?: ((outcome: RunOutcome) => unknown) | undefined;

  /** Adds the freshness checks of the sources, as tests. */
  readonly freshness?: boolean | undefined;
  readonly skipUnrunnable?: boolean | undefined;
  readonly warnError?: boolean | undefined;
  /** A file made by `rowgate baseline`. The failures that it lists only warn, and any other fails its test. */
  readonly baseline?: string | undefined;
  /** Drops the fixed failures from `baseline`. */
  readonly prune?: boolean | undefined;
  readonly timezone?: string | undefined;

  readonly threads?: number | undefined;
  /** In bytes. */
  readonly maxMemory?: number | undefined;
  /** About how many bytes of input make a batch. It changes no result. */
  readonly blockSize?: number | undefined;
  /** Ends the run, which then publishes nothing. */
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

/** The options that commands pass internally. They are not part of the public API. */
export interface CommandOptions extends RunOptions {
  /** Where the outputs wait once they are complete. */
  readonly publication: Publication;
  /** A sink that looks for the causes of the failures. */
  readonly analysis?: FailureAnalysis | undefined;
  /** Gets the rules with only the selected tests, before any of them runs. */
  readonly onRules?: ((rules: Suite) => void) | undefined;
  /** The opened `history`. */
  readonly runHistory?: RunHistory | undefined;
  /** Other files that will be written, so that none of them can be an input. */
  readonly otherOutputs?: readonly string[] | undefined;
  /** By table: why an earlier attempt could not read it. */
  readonly unreadable?: ReadonlyMap<string, RowgateError> | undefined;
  /** A worker thread that was started ahead of the run. */
  readonly earlyWorker?: Worker | undefined;
}

export const RUN_OPTIONS: readonly (keyof RunOptions)[] = [
  ...(['rules', 'vars', 'inputs', 'stdin', 'inputFormat', 'reading', 'limits', 'source', 'report'] as const),
  ...(['export', 'exportName', 'writeStrategy', 'keep', 'attributes', 'storeFailures', 'store', 'schema'] as const),
  ...(['escapeFormulas', 'maskKey', 'valid', 'invalid', 'allowPartial', 'window', 'horizon', 'onWindow'] as const),
  ...(['select', 'exclude', 'skipUnrunnable', 'warnError', 'baseline', 'prune', 'timezone', 'threads'] as const),
  ...(['maxMemory', 'blockSize', 'signal', 'onProgress', 'profile', 'profilesDir', 'target'] as const),
  ...(['selector', 'state', 'indirectSelection', 'freshness', 'runResults'] as const),
  ...(['typed', 'accepted', 'rejectedKeys', 'references', 'history', 'asOf'] as const),
];

export interface Progress {
  readonly table: string;
  readonly records: number;
  /** Of the current file, from 0 to 1, where its size is known. */
  readonly share: number | undefined;
}

export interface RunOutcome {
  readonly summary: Summary;
  /** The first few invalid rows of each test, at its place in `summary.results`. New failures come first. */
  readonly samples: Samples;
  /** With a window: what was noticed after the last one, such as a valid file that was not written. */
  readonly lateNotices?: readonly string[];
}
