import { counted } from '../../report/terminal-text.js';
import { wordsOf } from './column-type.js';
import type { ColumnDraft } from './draft-column.js';
import { sqlName } from './sql-name.js';
import type { TableDraft } from './table-draft.js';
import { block, comment, indented, item, list, scalar } from './yaml-text.js';

/** The entries of a table's own `data_tests`. */
export function tableTests({ name, key, columns, copies }: TableDraft): string[] {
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
export function columnTests(column: ColumnDraft, { name, key, columns }: TableDraft): string[] {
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

/** What is left of a column's name in the name of a test, where dbt keeps only ASCII letters and digits. */
function inTestNames({ name }: ColumnDraft): string {
  return name.replaceAll(/[^a-z\d]/gi, '').toLowerCase();
}

function test(rule: string, name: string, args: readonly string[], config: readonly string[] = []): string[] {
  return item([
    `${rule}:`,
    ...indented([`name: ${scalar(name)}`, ...block('arguments', args), ...block('config', config)]),
  ]);
}
