import { TestError } from '../data/errors.js';
import { expr } from '../expression/build.js';
import type { Expr } from '../expression/tree.js';
import {
  choiceOf,
  columnListOf,
  columnOf,
  completeCondition,
  conditionOf,
  expressionOf,
  flagOf,
  groupsOf,
  isGiven,
  namedSubject,
  optionalWholeNumberOf,
  periodOf,
  rangeOf,
  tableOf,
  textOf,
  valueSetOf,
  withinOf,
} from './arguments.js';
import {
  asNumber,
  groupByKeys,
  joined,
  leadingKeys,
  partitionByKeys,
  type Query,
  selectFrom,
  shownKeys,
  sql,
} from './query-builder.js';
import type { Arguments, Rule } from './rule.js';
import type { NamedExpr } from './shape.js';

interface Comparison {
  /** The result columns that hold the tested table's count, and the other's. */
  readonly counts: readonly [string, string];
  /** The result column that says by how much a group fails, and its SQL. */
  readonly excess: { readonly name: string; readonly sql: string };
  readonly complaint: string;
}

/** A dbt_utils test of two tables' row counts. A NULL group is a group, and a side without the group counts 0. */
function rowCountRule(name: string, { counts: [ours, theirs], excess, complaint }: Comparison): Rule {
  return {
    name: `dbt_utils.${name}`,
    arguments: ['compare_model', 'group_by_columns'],
    shape(args, table) {
      const other = tableOf(args, 'compare_model');
      const groups = groupsOf(args, 'group_by_columns');
      const parts = sql`
        with sides as (
          ${selectFrom({ table, tested: true, groups }, { side: expr`1` })}
          union all
          ${selectFrom({ table: other, tested: false, groups }, { side: expr`2` })}
        ), counts as (
          select ${leadingKeys(groups)}count(case when side = 1 then 1 end) as ${ours},
            count(case when side = 2 then 1 end) as ${theirs}
          from sides${groupByKeys(groups)}
        )
        select ${shownKeys(groups)}${ours}, ${theirs}, ${excess.sql} as ${excess.name} from counts`;
      const failCalc = `coalesce(sum(${excess.name}), 0)`;
      return {
        kind: 'query',
        parts,
        valueColumn: ours,
        excess: excess.name,
        failCalc,
        complaint: `${complaint} ${other}.`,
      };
    },
  };
}

const acceptedRange: Rule = {
  name: 'dbt_utils.accepted_range',
  arguments: ['column_name', 'min_value', 'max_value', 'inclusive'],
  shape(args) {
    const value = columnOf(args);
    const { holds, description } = rangeOf(args, !flagOf(args, 'inclusive', true));
    return { kind: 'row', subject: value, check: holds(value), complaint: `is not ${description}` };
  },
};

const atLeastOne: Rule = {
  name: 'dbt_utils.at_least_one',
  arguments: ['column_name', 'group_by_columns'],
  shape: (args) => ({
    kind: 'aggregate',
    groupBy: groupsOf(args, 'group_by_columns'),
    measures: [{ name: 'value_count', expr: expr`count(${columnOf(args)})` }],
    check: expr`value_count > 0`,
    subject: columnOf(args),
    complaint: 'is not at least 1',
    scaffolding: [{ name: 'filler_column', expr: expr`value_count` }],
  }),
};

const cardinalityEquality: Rule = {
  name: 'dbt_utils.cardinality_equality',
  arguments: ['column_name', 'to', 'field'],
  shape(args, table) {
    const other = tableOf(args, 'to');
    const ours = namedSubject(textOf(args, 'column_name'));
    const theirs = namedSubject(textOf(args, 'field'));
    const counted = { num_rows: expr`count(*)` };
    const except = { keyword: 'except' } as const;
    const parts = sql`
      with a as (${selectFrom({ table, tested: true, groups: [ours] }, counted)} group by 1),
      b as (${selectFrom({ table: other, tested: false, groups: [theirs] }, counted)} group by 1)
      select ${shownKeys([ours])}num_rows from (
        (select * from a ${except} select * from b) union all (select * from b ${except} select * from a)
      ) as differing`;
    const complaint = `The value does not occur as often in ${table}.${ours.name} as in ${other}.${theirs.name}.`;
    return { kind: 'query', parts, subject: ours.expr, complaint };
  },
};

const equalRowcount = rowCountRule('equal_rowcount', {
  counts: ['count_a', 'count_b'],
  excess: { name: 'diff_count', sql: 'abs(count_a - count_b)' },
  complaint: 'The number of records differs from that of',
});

/** dbt_utils adds the difference between the two sides' counts to the number of differing rows. */
const FAIL_CALC = "count(*) + coalesce(abs(sum(case when which_diff = 'a_minus_b' then 1 else -1 end)), 0)";

const equality: Rule = {
  name: 'dbt_utils.equality',
  arguments: ['compare_model', 'compare_columns', 'exclude_columns', 'precision'],
  shape(args, table) {
    const other = tableOf(args, 'compare_model');
    const columns = comparedColumns(args, table, other);
    const except = { keyword: 'except' } as const;
    const parts = sql`
      with a as (select ${columns} from ${{ table, tested: true }} as rowgate_table),
      b as (select ${columns} from ${{ table: other }} as rowgate_table)
      select 'a_minus_b' as which_diff, only_a.* from (select * from a ${except} select * from b) as only_a
      union all
      select 'b_minus_a' as which_diff, only_b.* from (select * from b ${except} select * from a) as only_b`;
    return {
      kind: 'query',
      parts,
      failCalc: FAIL_CALC,
      complaint: `The row is in only one of ${table} (a) and ${other} (b).`,
    };
  },
};

function comparedColumns(args: Arguments, table: string, comparedWith: string): Query {
  const [only, except] = [groupsOf(args, 'compare_columns'), groupsOf(args, 'exclude_columns')];
  if (only.length > 0 && except.length > 0) throw new TestError('give compare_columns or exclude_columns, not both');
  // As in dbt, a precision of 0 rounds nothing.
  const roundTo = optionalWholeNumberOf(args, 'precision') || undefined;
  if (only.length > 0 && roundTo === undefined) {
    return joined(
      only.map((named) => sql`${{ expr: named.expr, over: table }} as ${{ identifier: named.name }}`),
      ', ',
    );
  }
  const namesOf = (columns: NamedExpr[]): string[] => columns.map(({ name }) => name);
  return [
    {
      columnsOf: table,
      only: only.length > 0 ? namesOf(only) : undefined,
      except: namesOf(except),
      roundTo,
      comparedWith,
    },
  ];
}

export const expressionIsTrue: Rule = {
  name: 'dbt_utils.expression_is_true',
  arguments: ['expression', 'column_name'],
  shape(args) {
    const text = textOf(args, 'expression');
    const complaint = `does not satisfy ${text.trim().replaceAll(/\s*\n\s*/g, ' ')}`;
    if (!isGiven(args, 'column_name')) return { kind: 'row', check: expressionOf(args, 'expression'), complaint };
    const value = columnOf(args);
    return { kind: 'row', subject: value, check: completeCondition(value, text), complaint };
  },
};

const fewerRowsThan = rowCountRule('fewer_rows_than', {
  counts: ['count_our_model', 'count_comparison_model'],
  excess: {
    name: 'row_count_delta',
    sql: 'case when count_our_model = count_comparison_model then 1 else greatest(count_our_model - count_comparison_model, 0) end',
  },
  complaint: 'The number of records is not below that of',
});

const GAPS = {
  allowed: { operator: '<=', words: 'less_than_or_equal_to', fault: 'overlaps' },
  not_allowed: { operator: '=', words: 'equal_to', fault: 'does not end at the start of' },
  required: { operator: '<', words: 'less_than', fault: 'touches or overlaps' },
};

const mutuallyExclusiveRanges: Rule = {
  name: 'dbt_utils.mutually_exclusive_ranges',
  arguments: ['lower_bound_column', 'upper_bound_column', 'partition_by', 'gaps', 'zero_length_range_allowed'],
  shape(args, table) {
    const bounds = {
      lower_bound: columnOf(args, 'lower_bound_column'),
      upper_bound: columnOf(args, 'upper_bound_column'),
    };
    const groups = groupsOf(args, 'partition_by');
    const gap = GAPS[choiceOf(args, 'gaps', ['allowed', 'not_allowed', 'required'], 'allowed')];
    const length = flagOf(args, 'zero_length_range_allowed', false) ? GAPS.allowed : GAPS.required;
    const wellFormed = `lower_bound_${length.words}_upper_bound`;
    const wellSpaced = `upper_bound_${gap.words}_next_lower_bound`;
    const inOrder = `over (${partitionByKeys(groups)}order by lower_bound nulls last, upper_bound nulls last)`;
    // Of two equal ranges at the end, either could be the last, so as in dbt each is held to the other.
    const mayEnd = `is_last_record and case when is_repeat then upper_bound ${gap.operator} lower_bound else true end`;
    const shown = groups.length === 1 ? [{ ...groups[0]!, name: 'partition_by_col' }] : groups;
    const parts = sql`
      with tested as (
        ${selectFrom({ table, tested: true, groups }, bounds)}
      ), paired as (
        select tested.*, lead(lower_bound) ${inOrder} as next_lower_bound, (lead(1) ${inOrder}) is null as is_last_record,
          lag(lower_bound) ${inOrder} = lower_bound and lag(upper_bound) ${inOrder} = upper_bound as is_repeat
        from tested
      ), judged as (
        select ${shownKeys(shown)}lower_bound, upper_bound, next_lower_bound, is_last_record,
          coalesce(lower_bound ${length.operator} upper_bound, false) as ${wellFormed},
          coalesce(upper_bound ${gap.operator} next_lower_bound, ${mayEnd}) as ${wellSpaced}
        from paired
      )
      select * from judged where not (${wellFormed} and ${wellSpaced})`;
    const complaint = `The range lacks a bound, does not end after its start, or ${gap.fault} the next one.`;
    return {
      kind: 'query',
      parts,
      subject: bounds.lower_bound,
      valueColumn: 'lower_bound',
      sorts: Object.values(bounds),
      complaint,
    };
  },
};

const notAcceptedValues: Rule = {
  name: 'dbt_utils.not_accepted_values',
  arguments: ['column_name', 'values', 'quote'],
  shape(args) {
    const value = columnOf(args);
    return {
      kind: 'row',
      subject: value,
      check: expr`${value} not in (${valueSetOf(args, 'values', 'quote', { forbidden: true }).values})`,
      complaint: 'is a forbidden value',
      distinct: { value: 'value_field', count: 'n_records' },
    };
  },
};

const notConstant: Rule = {
  name: 'dbt_utils.not_constant',
  arguments: ['column_name', 'group_by_columns'],
  shape: (args) => ({
    kind: 'aggregate',
    groupBy: groupsOf(args, 'group_by_columns'),
    measures: [{ name: 'distinct_count', expr: expr`count(distinct ${columnOf(args)})` }],
    check: expr`distinct_count <> 1`,
    subject: columnOf(args),
    complaint: 'means that the column is constant',
    scaffolding: [{ name: 'filler_column', expr: expr`distinct_count` }],
  }),
};

const notEmptyString: Rule = {
  name: 'dbt_utils.not_empty_string',
  arguments: ['column_name', 'trim_whitespace'],
  shape(args) {
    const value = columnOf(args);
    return flagOf(args, 'trim_whitespace', true)
      ? { kind: 'row', subject: value, check: expr`trim(${value}) <> ''`, complaint: 'is empty, or only spaces' }
      : { kind: 'row', subject: value, check: expr`${value} <> ''`, complaint: 'is empty' };
  },
};

const notNullProportion: Rule = {
  name: 'dbt_utils.not_null_proportion',
  arguments: ['column_name', 'at_least', 'at_most', 'group_by_columns'],
  shape: (args) => ({
    kind: 'aggregate',
    groupBy: groupsOf(args, 'group_by_columns'),
    measures: [{ name: 'not_null_proportion', expr: expr`count(${columnOf(args)}) * 1.0 / nullif(count(*), 0)` }],
    check: expr`not_null_proportion between ${expressionOf(args, 'at_least')} and ${expressionOf(args, 'at_most', '1')}`,
    subject: columnOf(args),
    complaint: `is not between ${textOf(args, 'at_least')} and ${textOf(args, 'at_most', '1')}`,
  }),
};

const recency: Rule = {
  name: 'dbt_utils.recency',
  arguments: ['field', 'datepart', 'interval', 'ignore_time_component', 'group_by_columns'],
  shape(args) {
    const value = columnOf(args, 'field');
    const { interval, description } = periodOf(args);
    const byDay = flagOf(args, 'ignore_time_component', false);
    const coarsened = (moment: Expr): Expr => (byDay ? expr`cast(${moment} as date)` : moment);
    const threshold = coarsened(expr`current_timestamp - ${interval}`);
    return {
      kind: 'aggregate',
      groupBy: groupsOf(args, 'group_by_columns'),
      measures: [{ name: 'most_recent', expr: coarsened(expr`max(cast(${value} as timestamptz))`) }],
      check: expr`most_recent is not null and most_recent >= ${threshold}`,
      subject: value,
      complaint: `is not within the last ${description}`,
      scaffolding: [{ name: 'threshold', expr: threshold }],
    };
  },
};

const relationshipsWhere: Rule = {
  name: 'dbt_utils.relationships_where',
  arguments: ['column_name', 'to', 'field', 'from_condition', 'to_condition'],
  shape: (args) => ({
    kind: 'lookup',
    filter: conditionOf(args, 'from_condition'),
    key: { name: 'id', expr: columnOf(args) },
    parent: { table: tableOf(args, 'to'), key: columnOf(args, 'field'), filter: conditionOf(args, 'to_condition') },
  }),
};

const sequentialValues: Rule = {
  name: 'dbt_utils.sequential_values',
  arguments: ['column_name', 'interval', 'datepart', 'group_by_columns'],
  shape(args, table) {
    const { name, expr: value } = namedSubject(textOf(args, 'column_name'));
    const groups = groupsOf(args, 'group_by_columns');
    const dated = isGiven(args, 'datepart');
    const place = dated ? expr`cast(${value} as timestamp)` : asNumber(value);
    const { interval, description } = dated
      ? periodOf(args, 1)
      : { interval: expressionOf(args, 'interval', '1'), description: textOf(args, 'interval', '1') };
    const inOrder = `over (${partitionByKeys(groups)}order by place nulls last)`;
    const query = (window: string, sortedBy?: Expr): Query => sql`
      with tested as (
        ${selectFrom({ table, tested: true, groups, sortedBy }, { shown: value, place, next_place: expr`${place} + ${interval}` })}
      ), paired as (
        select tested.*, lag(shown) ${window} as previous, lag(next_place) ${window} as expected from tested
      )
      select ${shownKeys(groups)}shown as ${{ identifier: name }}, previous as ${{ identifier: `previous_${name}` }}
      from paired where place <> expected`;
    return {
      kind: 'query',
      parts: query(inOrder),
      // DuckDB keeps a subquery's order through an empty window, and then sorts and holds far less.
      inMemory: groups.length === 0 ? query('over ()', place) : undefined,
      subject: value,
      complaint: `${name} is not ${description} after the value before it.`,
    };
  },
};

const uniqueCombinationOfColumns: Rule = {
  name: 'dbt_utils.unique_combination_of_columns',
  arguments: ['combination_of_columns', 'quote_columns', 'within'],
  shape: (args) => ({
    kind: 'duplicate',
    within: withinOf(args),
    keys: columnListOf(args, 'combination_of_columns'),
    nulls: 'equal',
    count: { name: 'n_records', stored: false },
  }),
};

export const DBT_UTILS_RULES: readonly Rule[] = [
  acceptedRange,
  atLeastOne,
  cardinalityEquality,
  equalRowcount,
  equality,
  expressionIsTrue,
  fewerRowsThan,
  mutuallyExclusiveRanges,
  notAcceptedValues,
  notConstant,
  notEmptyString,
  notNullProportion,
  recency,
  relationshipsWhere,
  sequentialValues,
  uniqueCombinationOfColumns,
];
