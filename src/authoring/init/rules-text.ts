import { counted, grouped } from '../../report/terminal-text.js';
import { STANDARD_INPUT } from '../../run/inputs/assign-inputs.js';
import { wordsOf } from './column-type.js';
import type { ColumnDraft } from './draft-column.js';
import { sqlName } from './sql-name.js';
import type { TableDraft } from './table-draft.js';
import { columnTests, tableTests } from './test-lines.js';
import { block, comment, item, list, scalar } from './yaml-text.js';

export function rulesText(tables: readonly TableDraft[]): string {
  const models = tables.flatMap((table, place) => [...(place > 0 ? [''] : []), ...modelLines(table)]);
  const packages = ['dbt_utils', 'dbt_expectations'].filter((name) =>
    models.some((line) => line.includes(`- ${name}.`)),
  );
  return [
    comment('Starter rules from `rowgate init`. They say what was true of every record it read:'),
    comment('keep what must stay true, and remove what was chance.'),
    ...packages.map((name) => comment(`To run them in dbt, install ${name}.`)),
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
    ...[`${counted(records, 'record')} in ${origin}.`, ...keyNotes(key), ...notes].map(comment),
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

function keyNotes(key: readonly ColumnDraft[]): string[] {
  if (key.length === 0) return ['No key was found: no likely columns tell all the records apart.'];
  const nullable = key.find(({ nulls }) => nulls > 0);
  return nullable ? [`There is no primary key, since ${nullable.name} has NULLs. Its uniqueness is still tested.`] : [];
}

function settings(lines: readonly string[]): string[] {
  return block('config', block('meta', block('rowgate', lines)));
}

/** The reading options that were given, so that the rules need no flags. */
function tableSettings({ reading, malformed }: TableDraft): string[] {
  const options = Object.entries(reading).flatMap(([option, value]) => {
    if (value === undefined) return [];
    if (Array.isArray(value)) return list(wordsOf(option), value);
    return [`${wordsOf(option)}: ${typeof value === 'string' ? scalar(value) : value}`];
  });
  if (malformed === 0) return options;
  const remark = `${counted(malformed, 'record')} could not be read, and will warn. Remove this once they are repaired.`;
  return [...options, comment(remark), `well_formed: { error_if: "> ${malformed}" }`];
}

function columnLines(column: ColumnDraft, table: TableDraft): string[] {
  const { name, sql, remark, nulls, optional, dateFormat } = column;
  const nullNote =
    sql === undefined
      ? 'Always NULL, so its type is unknown.'
      : nulls > 0 && `NULL in ${grouped(nulls)} of the records.`;
  const notes = [remark, nullNote, optional && 'Some files lack it.'].filter(Boolean).join(' ');
  return [
    ...(notes ? [comment(notes)] : []),
    ...item([
      `name: ${scalar(name)}`,
      ...(sqlName(column) === name ? [] : ['quote: true']),
      ...(sql ? [`data_type: ${sql}`] : []),
      ...settings([...(optional ? ['optional: true'] : []), ...(dateFormat ? [`date_format: ${dateFormat}`] : [])]),
      ...columnTests(column, table),
    ]),
  ];
}
