import { Observable, type UnaryFunction } from 'rxjs';
import { RowgateError } from '../../data/errors.js';
import { compileDateFormat } from '../../data/parse/date-format.js';
import { refuseUrlAsPath } from '../../databases/url.js';
import { FORMATS } from '../../formats/registry.js';
import type { Suite } from '../../rules/suite.js';
import { clockOf, newIdentity } from '../../run/defaults.js';
import type { RunOptions } from '../../run/options.js';
import { refuseBadSettings, refuseStrayOptions } from '../../run/refuse-options.js';
import { knownTable } from '../../run/stream-tests.js';
import { type Paced, pull } from '../pull.js';
import { onlyTable, refuseBadRules, type StreamPlan } from '../stream-plan.js';
import { type ReadAs, type ReadSource, TableReader } from './table-reader.js';

export interface ReadOptions extends Pick<RunOptions, 'inputFormat' | 'reading' | 'limits'> {
  /** What a stream is called in TABLE_PATH and in messages. Its extension may tell the format. Default: the table's name. */
  readonly name?: string | undefined;
  /** Whose reading options to use where the records go to no operator that has rules, or to `gateStream`. */
  readonly rules?: Suite | undefined;
  /** With `rules`. Default: the one table that has tests. */
  readonly table?: string | undefined;
}

const OPTIONS: readonly (keyof ReadOptions)[] = ['inputFormat', 'reading', 'limits', 'name', 'rules', 'table'];
const NO_RULES: Suite = { name: 'records', tables: [], tests: [], notices: [] };

/** Under this key, an operator that checks records has its plan. */
export const PLAN = Symbol('plan');

type Operator = UnaryFunction<unknown, unknown> & Partial<Paced> & { readonly [PLAN]?: StreamPlan };

/**
 * The records of a file, a folder or a stream of bytes, in any input format. Straight into `validate` or a gate, they
 * go as batches, as they do in the command. Anything else gets plain objects.
 *
 * @example
 * readRecords('orders.csv').pipe(validate(rules)).subscribe((row) => console.log(row.LINE_NUMBER, row.EXPLANATION));
 */
export function readRecords<T = Record<string, unknown>>(
  input: string | Uint8Array | AsyncIterable<Uint8Array>,
  options: ReadOptions = {},
): Observable<T> & AsyncIterable<T> {
  refuseBadArguments(input, options);
  const { rules, table, ...settings } = options;
  const suite = rules ?? NO_RULES;
  const name = rules && (table === undefined ? onlyTable(rules.tests) : knownTable(rules, table));
  const as = { suite, table: name ?? suite.name, timezone: clockOf(newIdentity(suite), undefined).timezone };
  return new RecordReader(() => ({ ...settings, input: input instanceof Uint8Array ? once(input) : input }), as, []);
}

export class RecordReader<T> extends Observable<T> implements AsyncIterable<T> {
  /** @param paced The operators after it that can ask it to wait. */
  constructor(
    private readonly sourceOf: () => ReadSource,
    private readonly as: ReadAs,
    readonly paced: readonly Paced[],
  ) {
    super((subscriber) => {
      const reader = this.open();
      subscriber.add(() => void reader.close().catch(() => {}));
      return pull(reader.records() as AsyncIterable<T>, ...paced).subscribe(subscriber);
    });
  }

  /** @param plan Of the operator that the records go to. */
  open(plan?: StreamPlan): TableReader {
    return new TableReader(this.sourceOf(), plan ? readAs(plan) : this.as);
  }

  /** The same input, for these operators. */
  feeding(plan: StreamPlan | undefined, paced: readonly Paced[]): RecordReader<T> {
    return new RecordReader(this.sourceOf, plan ? readAs(plan) : this.as, [...this.paced, ...paced]);
  }

  /** Only here can a source see past the caller's own operators, to the rules and to what may ask it to wait. */
  override readonly pipe = ((...operators: Operator[]): unknown => {
    const plan = operators.find((operator) => operator[PLAN])?.[PLAN];
    const paced = operators.filter((operator): operator is Operator & Paced => operator.room !== undefined);
    return operators.reduce<unknown>((source, operator) => operator(source), this.feeding(plan, paced));
  }) as Observable<T>['pipe'];

  [Symbol.asyncIterator](): AsyncIterator<T> {
    const reader = this.open();
    const records = reader.records() as AsyncGenerator<T>;
    return {
      next: () => records.next(),
      // A generator that waits for an idle stream would not end by itself.
      return: (value) => reader.close().then(() => records.return(value)),
    };
  }
}

function readAs({ suite, table, settings }: StreamPlan): ReadAs {
  return { suite, table, timezone: settings.clock.timezone };
}

async function* once(bytes: Uint8Array): AsyncGenerator<Uint8Array> {
  yield bytes;
}

function refuseBadArguments(input: unknown, options: ReadOptions): void {
  const { rules, table, name, inputFormat, reading, limits } = options;
  if (typeof input === 'string') refuseUrlAsPath(input, 'Give readRecords a path, or a stream such as response.body.');
  else if (!(input instanceof Uint8Array || Symbol.asyncIterator in Object(input)))
    throw new RowgateError('readRecords takes a path, a Buffer, or a stream of bytes.');
  refuseStrayOptions(options, OPTIONS);
  refuseBadSettings({ reading, limits });
  if (reading?.dateFormat !== undefined) compileDateFormat(reading.dateFormat);
  if (rules !== undefined) refuseBadRules(rules, "The option 'rules'");
  else if (table !== undefined) throw new RowgateError("The option 'table' is about 'rules'. Give those too.");
  if (name !== undefined && typeof input === 'string')
    throw new RowgateError("The option 'name' is for a stream, since a file has its path. Leave it out.");
  const formats = FORMATS.map((format) => format.name);
  if (inputFormat !== undefined && !formats.includes(inputFormat))
    throw new RowgateError(`The option 'inputFormat' must be one of ${formats.join(', ')}.`);
}
