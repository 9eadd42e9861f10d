import { type MonoTypeOperatorFunction, Observable, tap } from 'rxjs';
import { RowgateError } from '../data/errors.js';
import type { InvalidRow } from '../data/invalid-row.js';
import { isWindowId } from '../engine/windows/span.js';
import type { ExportDestination, ExportOptions } from '../export/destination.js';
import { destinationKind } from '../export/destination-kind.js';
import type { Suite } from '../rules/suite.js';
import { refuseBadNumbers, refuseStrayOptions } from '../run/refuse-options.js';
import { knownTable, testedTables } from '../run/stream-tests.js';
import { ExportFeed } from './export-feed.js';
import type { Paced } from './pull.js';

export interface SinkOptions extends Pick<ExportOptions, 'keep' | 'schema' | 'bufferBytes'> {
  /** Commit batch by batch. Default: whether the operator just before it has a window. */
  readonly endless?: boolean | undefined;
  /** The rules that the rows come from. They name the table, and say which earlier rows are theirs. */
  readonly rules?: Suite | undefined;
  /** The table whose earlier rows `replace` removes. Default: the one that the rules test. */
  readonly table?: string | undefined;
  /** Follows `ATA_INVALID_RECORDS_` in a directory or database. Default: the rules' name. */
  readonly name?: string | undefined;
  readonly writeStrategy?: 'append' | 'replace' | undefined;
  /** Default: true. */
  readonly escapeFormulas?: boolean | undefined;
}

const OPTIONS: readonly (keyof SinkOptions)[] = [
  'rules',
  'table',
  'name',
  'writeStrategy',
  'keep',
  'schema',
  'escapeFormulas',
  'endless',
  'bufferBytes',
];

/** The output of an operator that has a window. An export directly after it commits batch by batch. */
export class WindowedObservable<T> extends Observable<T> {}

export interface SinkOperator extends MonoTypeOperatorFunction<InvalidRow>, Paced {
  /** Resolves once every row that has reached it is committed, and rejects if that will never be. */
  durable(): Promise<void>;
}

/**
 * Batches invalid rows into Arrow tables, writes them to a file, a directory, a database or your own function, and
 * passes them on. It completes once they are published. An error or an unsubscription publishes nothing more.
 *
 * @example
 * from(orders).pipe(validate(rules), exportTo('invalid.parquet')).subscribe();
 */
export function exportTo(destination: ExportDestination, options: SinkOptions = {}): SinkOperator {
  refuseStrayOptions(options, OPTIONS);
  refuseBadNumbers(options, ['bufferBytes']);
  const exportOptions = exportOptionsOf(destination, options);
  let latest: ExportFeed | undefined;
  const operator = (source: Observable<InvalidRow>): Observable<InvalidRow> =>
    new Observable((subscriber) => {
      const endless = options.endless ?? source instanceof WindowedObservable;
      const feed = new ExportFeed(
        destination,
        { ...exportOptions, endless },
        {
          next: (row) => subscriber.next(row),
          error: (error) => subscriber.error(error),
          complete: () => subscriber.complete(),
        },
      );
      latest = feed;
      const fail = async (error: unknown): Promise<void> => {
        // What an endless stream found before its source failed is still evidence.
        if (endless) await feed.durable().catch(() => {});
        await feed.abort();
        subscriber.error(error);
      };
      const take = (row: InvalidRow): void => {
        // The row waits for its batch, so it is copied. One that has been through JSON has its time as text.
        const copy = { ...row, PROCESSING_TIME: new Date(row?.PROCESSING_TIME ?? Number.NaN) };
        if (Number.isNaN(copy.PROCESSING_TIME.getTime()) || typeof copy.PROCESSING_ID !== 'string')
          subscriber.error(notARow());
        else if (!endless && options.endless === undefined && isWindowId(copy.PROCESSING_ID))
          subscriber.error(unsureOfEnd());
        else feed.add(copy);
      };
      subscriber.add(() => void feed.abort());
      return source.pipe(tap(take)).subscribe({ error: fail, complete: () => feed.end() });
    });
  return Object.assign(operator, {
    room: () => latest?.whenReady(),
    durable: () => latest?.durable() ?? Promise.reject(new RowgateError('The export has not been subscribed to.')),
  });
}

function notARow(): RowgateError {
  return new RowgateError(
    'exportTo was given something that is not an invalid row: it lacks a PROCESSING_TIME or a PROCESSING_ID. Give it the objects that validate emits, with all their columns.',
  );
}

function unsureOfEnd(): RowgateError {
  return new RowgateError(
    'These rows come from a stream with a window, and the export would publish nothing until it ends. Give exportTo { endless: true } to commit batch by batch, or { endless: false } if the stream does end.',
  );
}

export function exportOptionsOf(destination: ExportDestination, options: SinkOptions): ExportOptions {
  const { rules, keep, schema, endless, bufferBytes, writeStrategy: strategy, escapeFormulas = true } = options;
  const name = options.name ?? rules?.name;
  const isTable = typeof destination === 'string' && ['directory', 'database'].includes(destinationKind(destination));
  const prunes = strategy === 'replace' || keep !== undefined;
  if (isTable && (name === undefined || (prunes && rules === undefined))) {
    throw new RowgateError('An export to a directory or a database needs the rules: exportTo(destination, { rules }).');
  }
  const tables =
    rules && options.table !== undefined ? [knownTable(rules, options.table)] : testedTables(rules?.tests ?? []);
  if (isTable && strategy === 'replace' && tables.length > 1) {
    throw new RowgateError(`Say whose earlier rows to replace, as in { table: '${tables[0]}' }.`);
  }
  return {
    ...{ keep, schema, endless, bufferBytes, strategy, escapeFormulas, tables },
    name: name ?? '',
    configurationId: rules?.name ?? name ?? '',
    rules: rules?.tests.filter(({ table }) => tables.includes(table ?? '')).map((test) => test.name),
  };
}
