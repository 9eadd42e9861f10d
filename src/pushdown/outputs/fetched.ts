import { from, lastValueFrom, mergeAll } from 'rxjs';
import type { InvalidRow, RunIdentity } from '../../data/invalid-row.js';
import type { TextRow } from '../../data/value.js';
import type { ExportSink, Store } from '../../export/destination.js';
import type { SqlDialect } from '../../sql/dialect.js';
import type { CompiledTest } from '../compile/compiled-test.js';
import { type RowSource, splitSources } from '../compile/invalid-rows.js';
import { storedRows } from '../compile/result-rows.js';
import { type Compilation, pathText } from '../compile/source-table.js';
import { byTest } from '../compile/table-scan.js';
import type { SourceDatabase } from '../source.js';
import type { ExportOutput, StoreOutput } from './output.js';

const FETCHED = ['recordId', 'attribute', 'value', 'explanation', 'attributes'] as const;

/** An export to a destination outside the source database, so its rows are fetched. */
export function fetchedExport(source: SourceDatabase, sink: ExportSink, identity: RunIdentity): ExportOutput {
  async function* chunks(sources: readonly RowSource[]): AsyncGenerator<InvalidRow[]> {
    const { dialect } = source;
    const parts = sources.flatMap((each) =>
      splitSources([each], ([part]) => invalidRowsQuery(part!, dialect), dialect),
    );
    for (const rowSource of parts.flat()) {
      const makers = rowSource.tests.map((test) => rowMaker(test, identity));
      for await (const chunk of fetchInvalidRows(source, rowSource)) {
        yield chunk.map((row) => makers[Number(row[0])]!(row));
        await sink.whenReady();
      }
    }
  }
  return {
    async write(sources) {
      await lastValueFrom(from(chunks(sources)).pipe(mergeAll(), sink.operator), { defaultValue: undefined });
    },
    abort: () => sink.abort(),
  };
}

/** Each row is its test's number, then `FETCHED`. A table has no order of its own, so they come by RECORD_ID. */
function invalidRowsQuery({ tests, from: rest }: RowSource, { packRow }: SqlDialect): string {
  const parts = FETCHED.map((part) => byTest(tests.map(({ invalidRow }) => invalidRow[part])));
  const items = [tests.length > 1 ? 'rowgate_test' : '0', ...parts].map(
    (item, index) => `${item} AS rowgate_item_${index}`,
  );
  const names = items.map((_, index) => `rowgate_item_${index}`);
  const ordered = `FROM (SELECT ${items.join(', ')} ${rest}) AS rowgate_evidence ORDER BY ${[1, 0, 3, 5].map((index) => names[index])}`;
  return `SELECT ${packRow?.(names) ?? '*'} ${ordered}`;
}

async function* fetchInvalidRows(source: SourceDatabase, rowSource: RowSource): AsyncGenerator<readonly TextRow[]> {
  const { rows } = await source.query(invalidRowsQuery(rowSource, source.dialect));
  if (!source.dialect.packRow) return yield* rows;
  for await (const chunk of rows) yield JSON.parse(`[${chunk.map(([row]) => row).join()}]`);
}

function rowMaker({ test, table }: CompiledTest, identity: RunIdentity): (row: TextRow) => InvalidRow {
  const path = table ? pathText(table.path) : null;
  return (row) => ({
    TABLE_PATH: path,
    PROCESSING_TIME: identity.startedAt,
    PROCESSING_ID: identity.processingId,
    CONFIGURATION_ID: identity.configurationId,
    RECORD_ID: row[1] ?? null,
    RULE_NAME: test.name,
    ATTRIBUTE: row[2] ?? null,
    INVALID_VALUE: row[3] ?? null,
    SCORE: test.score ?? null,
    EXPLANATION: row[4]!,
    ADDITIONAL_ATTRIBUTES: row[5] ?? null,
    TABLE_NAME: test.table,
    SEVERITY: test.severity,
    RECORD_NUMBER: null,
    LINE_NUMBER: null,
  });
}

/** Stored failures outside the source database, so their rows are fetched. */
export function fetchedStore(source: SourceDatabase, store: Store, compilation: Compilation): StoreOutput {
  return {
    holdsViews: false,
    async write(test, target) {
      const { columns, rows } = await source.query(storedRows(test, 'table', compilation));
      const table = store.table(target, columns);
      for await (const chunk of rows) {
        table.write(chunk);
        await store.whenReady();
      }
      return table.location;
    },
    commit: (publication) => store.commit(publication),
    abort: () => store.abort(),
  };
}
