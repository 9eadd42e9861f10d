import { counted } from '../../report/terminal-text.js';
import { wordsOf } from './column-type.js';
import {
  type ClosedList,
  type ColumnDraft,
  LEAST_VALUES,
  MANY_VALUES,
  type Relationship,
  type TableDraft,
  type TextForm,
} from './draft.js';
import { isSureKey } from './find-key.js';
import { chanceRepeats, threshold } from './slack.js';
import { sqlName } from './sql-name.js';
import { block, comment, list, scalar, test } from './yaml-text.js';

/** With NULLs in up to this share of the records, each is taken for a fault. */
const FEW_NULLS = 0.05;
/** With up to this share, the column may be left empty, but not in most records. */
const SOME_NULLS = 0.2;

/** A column's `data_tests`, or nothing. */
export function columnTests(column: ColumnDraft, table: TableDraft): string[] {
  const { name, key, columns } = table;
  const isKey = key.length === 1 && key[0] === column;
  const isSure = isKey && isSureKey(key, columns);
  const plain = [...(isSure ? ['unique'] : []), ...(column.nulls === 0 ? ['not_null'] : [])];
  const isAlike = (other: ColumnDraft): boolean => other !== column && inTestNames(other) === inTestNames(column);
  const needsNames = columns.some(isAlike);
  const label = wordsOf(`${name}_${column.name}${needsNames ? `_${columns.indexOf(column) + 1}` : ''}`).replace(
    /_$/,
    '',
  );
  const unique = isKey && !isSure ? test('unique', `unique_${label}`, [], chanceRepeats(column.values)) : [];
  const others = [...unique, ...nullsTest(column, label), ...valuesTest(column, table, label)];
  if (others.length === 0 && !needsNames) return plain.length === 0 ? [] : list('data_tests', plain);
  const own = plain.flatMap((rule) => (needsNames ? test(rule, `${rule}_${label}`, []) : [`- ${rule}`]));
  return block('data_tests', [...own, ...others]);
}

/** A column's name as it appears in a test's name, where dbt keeps only ASCII letters and digits. */
function inTestNames({ name }: ColumnDraft): string {
  return name.replaceAll(/[^a-z\d]/gi, '').toLowerCase();
}

function nullsTest({ nulls, values, optional }: ColumnDraft, label: string): string[] {
  const records = nulls + values;
  if (nulls === 0 || optional || records < LEAST_VALUES || nulls > records * SOME_NULLS) return [];
  if (nulls <= records * FEW_NULLS) return test('not_null', `not_null_${label}`, [], passUpTo(nulls, records));
  return test('dbt_utils.not_null_proportion', `mostly_filled_${label}`, ['at_least: 0.5'], ['severity: warn']);
}

/** The one test that says most about the column's values. */
function valuesTest(column: ColumnDraft, { key, parents, lists, forms }: TableDraft, label: string): string[] {
  const [parent, closed, form] = [parents.get(column), lists.get(column), forms.get(column)];
  if (parent) return relationshipTest(column, parent, label);
  if (closed) return listTest(column, closed, label);
  if (form) return formTest(column, form, label);
  const { range } = column;
  if (!range || key.includes(column)) return [];
  const bounds = [`min_value: ${range.min}`, ...(range.max === undefined ? [] : [`max_value: ${range.max}`])];
  return test('dbt_utils.accepted_range', `accepted_range_${label}`, bounds);
}

function relationshipTest(column: ColumnDraft, { table, key, orphans }: Relationship, label: string): string[] {
  const args = [`to: ref('${table}')`, `field: ${scalar(sqlName(key))}`];
  return [
    ...(orphans > 0 ? [comment(`${counted(orphans, 'record')} had no parent in ${table}, and will warn.`)] : []),
    ...test('relationships', `relationships_${label}`, args, warnUpTo(orphans, column.values)),
  ];
}

function listTest(column: ColumnDraft, { values, rare }: ClosedList, label: string): string[] {
  const misspelt = column.nearMisses.reduce((sum, { count }) => sum + count, 0);
  // dbt pastes each value between quotes as it is.
  const quoted = values.map((value) => value.replaceAll("'", "''"));
  const config = warnUpTo(misspelt + rare, column.values);
  return [
    ...(misspelt > 0 ? [comment('The likely misspellings are left out, and will warn.')] : []),
    ...(rare > 0 ? [comment('The set may have rarer values, so a few new ones only warn.')] : []),
    ...test('accepted_values', `accepted_values_${label}`, list('values', quoted), config),
  ];
}

function formTest(column: ColumnDraft, form: TextForm, label: string): string[] {
  if (form.kind !== 'pattern') {
    const [rule, argument] = form.kind === 'length' ? ['equal', 'value'] : ['be_between', 'max_value'];
    return test(`dbt_expectations.expect_column_value_lengths_to_${rule}`, `length_${label}`, [
      `${argument}: ${form.length}`,
    ]);
  }
  const { regex, strays, stray } = form;
  // NULL matches no pattern.
  const filled = column.nulls > 0 ? [`row_condition: ${scalar(`${sqlName(column)} is not null`)}`] : [];
  return [
    ...(strays > 0 ? [comment(`${counted(strays, 'value')} had another shape, such as '${stray}'.`)] : []),
    ...test(
      'dbt_expectations.expect_column_values_to_match_regex',
      `pattern_${label}`,
      [`regex: ${scalar(regex)}`, ...filled],
      strays === 0 && column.values < MANY_VALUES ? warnUpTo(1, column.values) : passUpTo(strays, column.values),
    ),
  ];
}

/** The config under which a fault that was found warns, and fails only when it has become much commoner. */
function warnUpTo(found: number, total: number): string[] {
  return found === 0 ? [] : [`error_if: ${threshold(found, total)}`];
}

/** As `warnUpTo`, for what may be no fault at all. */
function passUpTo(found: number, total: number): string[] {
  return found === 0 ? [] : [`warn_if: ${threshold(found, total)}`, ...warnUpTo(found, total)];
}
