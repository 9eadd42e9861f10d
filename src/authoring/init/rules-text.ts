import { counted, grouped } from '../../report/terminal-text.js';
import { STANDARD_INPUT } from '../../run/inputs/assign-inputs.js';
import { columnTests } from './column-tests.js';
import { wordsOf } from './column-type.js';
import type { ColumnDraft, TableDraft } from './draft.js';
import { isSureKey } from './find-key.js';
import { chanceRepeats, threshold } from './slack.js';
import { sqlName } from './sql-name.js';
import { block, comment, item, list, scalar, test } from './yaml-text.js';

const MISSES_SHOWN = 10;

export function rulesText(tables: readonly TableDraft[]): string {
  const models = tables.flatMap((table, index) => [...(index > 0 ? [''] : []), ...modelLines(table)]);
  const packages = ['dbt_utils', 'dbt_expectations'].filter((name) =>
    models.some((line) => line.includes(`- ${name}.`)),
  );
  const hasPercentages = models.some((line) => /^ *error_if: .*%"$/.test(line));
  return [
    comment('Starter rules from `rowgate init`. They say what was true of the records it read:'),
    comment('keep what must stay true, and remove what was chance.'),
    comment('To notice what no rule foresaw, give a model `meta: {rowgate: {monitors: true}}` and run with --history.'),
    ...packages.map((name) => comment(`To run them in dbt, install ${name}.`)),
    ...(hasPercentages ? [comment('dbt has no percentages in warn_if and error_if: give it counts.')] : []),
    'version: 2',
    ...block('models', models),
    '',
  ].join('\n');
}

function modelLines(table: TableDraft): string[] {
  const { name, paths, records, notes, columns, key } = table;
  const origin =
    paths.length > 1 ? counted(paths.length, 'file') : paths[0] === STANDARD_INPUT ? 'standard input' : paths[0];
  const hasPrimaryKey = key.length > 0 && key.every(({ nulls }) => nulls === 0);
  return [
    ...[`${counted(records, 'record')} in ${origin}.`, ...keyNotes(table), ...notes].map(comment),
    ...item([
      `name: ${scalar(name)}`,
      ...settings(tableSettings(table)),
      ...block('constraints', hasPrimaryKey ? item(['type: primary_key', ...list('columns', key.map(sqlName))]) : []),
      ...block('data_tests', tableTests(table)),
      ...block(
        'columns',
        columns.flatMap((column) => columnLines(column, table)),
      ),
    ]),
  ];
}

function keyNotes({ key, columns }: TableDraft): string[] {
  if (key.length === 0) return ['No key was found: no likely columns tell all the records apart.'];
  const nullable = key.find(({ nulls }) => nulls > 0);
  return [
    ...(nullable ? [`There is no primary key, since ${nullable.name} has NULLs. Its uniqueness is still tested.`] : []),
    ...(isSureKey(key, columns) ? [] : ['The key may be unique by chance, so a few repeats only warn.']),
  ];
}

function settings(lines: readonly string[]): string[] {
  return block('config', block('meta', block('rowgate', lines)));
}

/** The reading options that were given, so that the rules need no flags. */
function tableSettings({ reading, malformed }: TableDraft): string[] {
  const options = Object.entries(reading).flatMap(([option, value]) => {
    if (value === undefined || option === 'aliases') return [];
    if (Array.isArray(value)) return list(wordsOf(option), value);
    return [`${wordsOf(option)}: ${typeof value === 'string' ? scalar(value) : value}`];
  });
  if (malformed === 0) return options;
  const remark = `${counted(malformed, 'record')} could not be read, and will warn. Remove this once they are repaired.`;
  return [...options, comment(remark), `well_formed: { error_if: "> ${malformed}" }`];
}

function columnLines(column: ColumnDraft, table: TableDraft): string[] {
  const { name, sql, remark, nulls, optional, dateFormat } = column;
  const [, aliases] = Object.entries(table.reading.aliases ?? {}).find(([aliased]) => aliased === name) ?? [];
  const nullNote =
    sql === undefined
      ? 'Always NULL, so its type is unknown.'
      : nulls > 0 && `NULL in ${grouped(nulls)} of the records.`;
  const notes = [remark, nullNote, optional && 'Some files lack it.'].filter(Boolean).join(' ');
  return [
    ...(notes ? [comment(notes)] : []),
    ...nearMissNotes(column).map(comment),
    ...item([
      `name: ${scalar(name)}`,
      ...(sqlName(column) === name ? [] : ['quote: true']),
      ...(sql ? [`data_type: ${sql}`] : []),
      ...settings([
        ...(aliases ? list('aliases', aliases) : []),
        ...(optional ? ['optional: true'] : []),
        ...(dateFormat ? [`date_format: ${dateFormat}`] : []),
      ]),
      ...columnTests(column, table),
    ]),
  ];
}

function nearMissNotes({ nearMisses }: ColumnDraft): string[] {
  const notes = nearMisses
    .slice(0, MISSES_SHOWN)
    .map(({ value, count, meant }) => `'${value}' (${counted(count, 'record')}) may be a misspelling of '${meant}'.`);
  const more = nearMisses.length - notes.length;
  return more > 0 ? [...notes, `Not shown: ${counted(more, 'other misspelling')}.`] : notes;
}

/** The entries of a table's own `data_tests`. */
function tableTests(table: TableDraft): string[] {
  const { name, key, columns, copies, records, malformed } = table;
  const unique = (parts: readonly ColumnDraft[], config: readonly string[]): string[] =>
    test(
      'dbt_utils.unique_combination_of_columns',
      `unique_${wordsOf(name)}`,
      list('combination_of_columns', parts.map(sqlName)),
      config,
    );
  const tolerant = chanceRepeats(records - malformed);
  if (key.length > 1) return unique(key, isSureKey(key, columns) ? [] : tolerant);
  if (copies?.keys === 0) return [comment('No whole record is repeated.'), ...unique(columns, tolerant)];
  if (copies !== undefined) {
    const remark = comment(`${counted(copies.keys, 'whole record')} had a copy. More than that warn.`);
    const most = threshold(copies.records, records - malformed);
    return [remark, ...unique(columns, [`warn_if: "> ${copies.keys}"`, `error_if: ${most}`])];
  }
  // Without a test, nothing would notice that the table's file is missing.
  if (key.length > 0 || columns.some((column) => columnTests(column, table).length > 0)) return [];
  return test('dbt_expectations.expect_table_row_count_to_be_between', `has_records_${wordsOf(name)}`, [
    'min_value: 1',
  ]);
}
