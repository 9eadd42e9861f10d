import { type MonoTypeOperatorFunction, Observable } from 'rxjs';
import { RowgateError } from '../data/errors.js';
import type { InvalidRow } from '../data/invalid-row.js';
import type { Suite } from '../rules/suite.js';
import { knownTable, testedTables } from '../run/live/stream-tests.js';
import type { ExportDestination, ExportOptions } from '../write/destination.js';
import { destinationKind } from '../write/destination-kind.js';
import { ExportFeed } from './export-feed.js';
import type { Paced } from './pull.js';

export interface SinkOptions extends Pick<ExportOptions, 'keep' | 'schema' | 'endless' | 'bufferBytes'> {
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
  const exportOptions = exportOptionsOf(destination, options);
  let latest: ExportFeed | undefined;
  const operator = (source: Observable<InvalidRow>): Observable<InvalidRow> =>
    new Observable((subscriber) => {
      const feed = new ExportFeed(destination, exportOptions, {
        next: (row) => subscriber.next(row),
        error: (error) => subscriber.error(error),
        complete: () => subscriber.complete(),
      });
      latest = feed;
      const fail = async (error: unknown): Promise<void> => {
        // What an endless stream found before its source failed is still evidence.
        if (options.endless) await feed.durable().catch(() => {});
        await feed.abort();
        subscriber.error(error);
      };
      subscriber.add(() => void feed.abort());
      return source.subscribe({ next: (row) => feed.add(row), error: fail, complete: () => feed.end() });
    });
  return Object.assign(operator, {
    room: () => latest?.room(),
    durable: () => latest?.durable() ?? Promise.reject(new RowgateError('The export has not been subscribed to.')),
  });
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
