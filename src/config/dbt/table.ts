import { dirname, resolve } from 'node:path';
import { RowgateError } from '../../data/errors.js';
import type { ReadingOptions } from '../../data/reading-options.js';
import type { FileLine } from '../../rules/file-line.js';
import { type MonitorSettings, monitorsOf } from '../../rules/monitors.js';
import type { BuiltInConfig, Table, Test } from '../../rules/suite.js';
import { checkMeta, gatherMeta, type Meta, type ThresholdsMeta } from '../meta.js';
import { field, type Setting } from '../setting.js';
import { columnsOf, primaryKeyOf } from './columns.js';
import type { Declaration } from './declarations.js';
import type { LoadContext } from './project.js';
import { lastSet } from './project.js';

const TABLE_KEYS = ['columns', 'data_tests', 'tests', 'constraints', 'config', 'meta'];
const BUILT_IN_CHECKS = ['well_formed', 'data_type', 'columns', 'not_empty'] as const;

/**
 * A declared table, with its monitors and the tests of its JSON Schema.
 * @param tests The entries of the tests that are enabled.
 */
export async function readTable(
  name: string,
  declaration: Declaration,
  tests: ReadonlySet<Setting | undefined>,
): Promise<{ table: Table; tests: Test[] }> {
  const { entry, layers, relation, relationNotice, tags, context } = declaration;
  const { read } = context;
  read.noticeTypos(entry.fields, TABLE_KEYS, ['name', 'tags']);
  const written = read.renderOrRefuse(gatherMeta(layers, read.problems));
  const meta = checkMeta('table', written, read.problems);
  const placeOf = (key: string): FileLine => (field(written, key) ?? entry).place;
  const seedDelimiter = read.text(read.renderIfPossible(lastSet(layers, 'delimiter'), 'delimiter'), 'delimiter');
  const checks = BUILT_IN_CHECKS.filter((check) => meta[check]);
  const table: Table = {
    name,
    columns: columnsOf(declaration, tests, context),
    primaryKey: primaryKeyOf(declaration, context),
    files: [meta.files ?? []].flat().map((glob) => resolve(dirname(placeOf('files').file), glob)),
    additionalAttributes: [meta.additional_attributes ?? []].flat(),
    reading: readingOf(meta, seedDelimiter),
    ...(declaration.kind === 'seed' && { isSeed: true }),
    builtInChecks: Object.fromEntries(
      checks.map((check) => [check, defined({ ...thresholdsOf(meta[check]!), enabled: meta[check]!.enabled })]),
    ),
    relation,
    ...(relationNotice && { relationNotice }),
    quoting: declaration.quoting,
  };
  const monitors = meta.monitors
    ? monitorsOf(table, monitorSettings(meta.monitors), { location: placeOf('monitors'), tags: [...tags] })
    : [];
  if (meta.json_schema === undefined) return { table, tests: monitors };
  const location = placeOf('json_schema');
  try {
    const config = { location, tags: [...tags] };
    return { table, tests: [...(await schemaTests(meta.json_schema, name, config, context)), ...monitors] };
  } catch (error) {
    if (!(error instanceof RowgateError)) throw error;
    read.problems.mistake(location, error.message);
    return { table, tests: [] };
  }
}

async function schemaTests(
  schema: NonNullable<Meta['table']['json_schema']>,
  table: string,
  config: { location: FileLine; tags: string[] },
  { files, read }: LoadContext,
): Promise<Test[]> {
  const { jsonSchemaTests } = await import('../json-schema/load-json-schema.js');
  const directory = dirname(config.location.file);
  const given = typeof schema === 'string' ? { path: schema } : schema;
  const onNotice = (notice: string): void => read.problems.notice(config.location, notice);
  if (given.path === undefined) return jsonSchemaTests({ inline: given, directory, files, onNotice }, table, config);
  return jsonSchemaTests({ path: resolve(directory, given.path), files, onNotice }, table, {
    ...config,
    ...thresholdsOf(given),
  });
}

function monitorSettings(meta: NonNullable<Exclude<Meta['table']['monitors'], false>>): MonitorSettings {
  if (meta === true) return {};
  const { volume, schema, drift, ignore = [], min_runs: minRuns, max_runs: maxRuns, tolerance } = meta;
  return { ...thresholdsOf(meta), volume, schema, drift, ignore: [ignore].flat(), minRuns, maxRuns, tolerance };
}

function thresholdsOf({ severity, warn_if, error_if }: ThresholdsMeta): BuiltInConfig {
  return defined({
    severity: severity?.toLowerCase() as Test['severity'] | undefined,
    warnIf: warn_if,
    errorIf: error_if,
  });
}

function readingOf(meta: Meta['table'], seedDelimiter: string | undefined): ReadingOptions {
  const { quote, comment, encoding, header, trim, decimal, thousands, currency, percent, accounting } = meta;
  return defined({
    ...{ quote, comment, encoding, header, trim, decimal, thousands, currency, percent, accounting },
    delimiter: meta.delimiter ?? seedDelimiter,
    escape: meta.escape,
    skipRows: meta.skip_rows,
    headerRows: meta.header_rows,
    skipAfterHeader: meta.skip_after_header,
    skipFooter: meta.skip_footer,
    nullValues: meta.null_values === undefined ? undefined : [meta.null_values].flat(),
    keepQuotedEmpty: meta.keep_quoted_empty,
    keepEmptyRows: meta.keep_empty_rows,
    dateFormat: meta.date_format,
    sheet: meta.sheet?.toString(),
    fillMergedCells: meta.fill_merged_cells,
  });
}

/** These objects are spread over defaults, where an undefined value would win. */
function defined<T extends object>(options: T): T {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)) as T;
}
