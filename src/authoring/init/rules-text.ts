import { counted, grouped } from '../../report/terminal-text.js';
import { STANDARD_INPUT } from '../../run/inputs/assign-inputs.js';
import { wordsOf } from './column-type.js';
import type { ColumnDraft, TableDraft } from './draft.js';
import { block, comment, indented, item, list, scalar } from './yaml-text.js';

export function rulesText(tables: readonly TableDraft[]): string {
  const models = tables.flatMap((table, index) => [...(index > 0 ? [''] : []), ...modelLines(table)]);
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

/** The entries of a table's own `data_tests`. */
function tableTests({ name, key, columns, copies }: TableDraft): string[] {
  const unique = (parts: readonly ColumnDraft[], config: readonly string[]): string[] =>
    test(
      'dbt_utils.unique_combination_of_columns',
      `unique_${wordsOf(name)}`,
      list('combination_of_columns', parts.map(sqlName)),
      config,
    );
  if (key.length > 1) return unique(key, []);
  if (copies === 0) return [comment('No whole record is repeated.'), ...unique(columns, [])];
  if (copies !== undefined) {
    const remark = comment(`${counted(copies, 'whole record')} had a copy. That many are tolerated, and no more.`);
    return [remark, ...unique(columns, [`warn_if: "> ${copies}"`, `error_if: "> ${copies}"`])];
  }
  // Without a test, nothing would notice that the table's file is missing.
  if (key.length > 0 || columns.some(({ nulls, accepted, range }) => nulls === 0 || accepted || range)) return [];
  return test('dbt_expectations.expect_table_row_count_to_be_between', `has_records_${wordsOf(name)}`, [
    'min_value: 1',
  ]);
}

/** A column's `data_tests`, or nothing. */
function columnTests(column: ColumnDraft, { name, key, columns }: TableDraft): string[] {
  const { nulls, accepted, range } = column;
  const plain = [...(key.length === 1 && key[0] === column ? ['unique'] : []), ...(nulls === 0 ? ['not_null'] : [])];
  const isAlike = (other: ColumnDraft): boolean => other !== column && inTestNames(other) === inTestNames(column);
  const needsNames = columns.some(isAlike);
  const label = wordsOf(`${name}_${column.name}${needsNames ? `_${columns.indexOf(column) + 1}` : ''}`).replace(
    /_$/,
    '',
  );
  // dbt pastes each value between quotes as it is.
  const values = accepted?.map((value) => value.replaceAll("'", "''"));
  const bounds = range && [`min_value: ${range.min}`, ...(range.max === undefined ? [] : [`max_value: ${range.max}`])];
  const others = [
    ...(values ? test('accepted_values', `accepted_values_${label}`, list('values', values)) : []),
    ...(bounds && !key.includes(column) ? test('dbt_utils.accepted_range', `accepted_range_${label}`, bounds) : []),
  ];
  if (others.length === 0 && !needsNames) return plain.length === 0 ? [] : list('data_tests', plain);
  const own = plain.flatMap((rule) => (needsNames ? test(rule, `${rule}_${label}`, []) : [`- ${rule}`]));
  return block('data_tests', [...own, ...others]);
}

/** A column's name as it appears in a test's name, where dbt keeps only ASCII letters and digits. */
function inTestNames({ name }: ColumnDraft): string {
  return name.replaceAll(/[^a-z\d]/gi, '').toLowerCase();
}

function test(rule: string, name: string, args: readonly string[], config: readonly string[] = []): string[] {
  return item([
    `${rule}:`,
    ...indented([`name: ${scalar(name)}`, ...block('arguments', args), ...block('config', config)]),
  ]);
}

/** Words that some database reserves, and that a column is likely to be called. */
const RESERVED = new Set(
  `all and any array as asc between both by case cast check collate column constraint create cross current current_date
  current_time current_timestamp current_user default desc distinct do else end except exists false fetch for foreign from
  full grant group having in index inner intersect interval into is join key leading left like limit natural not null offset
  on only or order outer over partition primary range references right row rows select set some start table then to
  trailing true union unique user using values when where window with`.split(/\s+/),
);

function sqlName({ name }: ColumnDraft): string {
  return /^[a-z_][a-z\d_]*$/.test(name) && !RESERVED.has(name) ? name : `"${name.replaceAll('"', '""')}"`;
}
