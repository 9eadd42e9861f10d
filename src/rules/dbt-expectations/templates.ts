import { TestError } from '../../data/errors.js';
import { column, expr } from '../../expression/build.js';
import type { Expr } from '../../expression/tree.js';
import {
  BETWEEN_ARGUMENTS,
  betweenOf,
  call,
  columnOf,
  conditionOf,
  expressionOf,
  groupsOf,
  isGiven,
  type Range,
  tableOf,
  textOf,
  textsOf,
  valueSetOf,
} from '../arguments.js';
import {
  constant,
  expectationSource,
  groupByKeys,
  keyNames,
  type QuerySource,
  selectFrom,
  shownKeys,
  sql,
} from '../query-builder.js';
import type { Arguments, Rule } from '../rule.js';
import type { ColumnsShape, NamedExpr, QueryShape, RowShape } from '../shape.js';

type RowRequirement = Omit<RowShape, 'kind'>;

/** The result column that dbt_expectations returns for most failures: `expression`, which is always false. */
export const FALSE_EXPRESSION: NamedExpr = {
  name: 'expression',
  expr: { kind: 'literal', type: 'boolean', text: 'false' },
};

/** A dbt_expectations test of each record that meets `row_condition`. */
export function recordExpectation(
  name: string,
  own: readonly string[],
  requirement: (args: Arguments) => RowRequirement,
): Rule {
  return {
    name: `dbt_expectations.${name}`,
    arguments: [...own, 'row_condition'],
    shape: (args) => ({
      kind: 'row',
      filter: conditionOf(args),
      scaffolding: [FALSE_EXPRESSION],
      ...requirement(args),
    }),
  };
}

/** A dbt_expectations test of each value of `column_name`. */
export function valueExpectation(
  name: string,
  own: readonly string[],
  requirement: (value: Expr, args: Arguments) => RowRequirement,
): Rule {
  return recordExpectation(name, ['column_name', ...own], (args) => {
    const value = columnOf(args);
    return { subject: value, ...requirement(value, args) };
  });
}

/** The value is one of `value_set`, which NULL never is. */
export function membership(value: Expr, args: Arguments): RowRequirement {
  const { values, texts, description } = valueSetOf(args, 'value_set', 'quote_values');
  return {
    check: expr`${value} is not null and ${value} in (${values})`,
    complaint: `is not one of ${description}`,
    accepted: texts,
  };
}

interface Measure {
  /** The result column. */
  readonly name: string;
  readonly arguments: readonly string[];
  of(args: Arguments): { readonly expr: Expr; readonly subject?: Expr | undefined };
}

interface Requirement {
  readonly arguments: readonly string[];
  of(args: Arguments): Pick<Range, 'holds' | 'description'>;
}

export function columnMeasure(name: string, aggregate: (value: Expr) => Expr): Measure {
  return {
    name,
    arguments: ['column_name'],
    of: (args) => ({ expr: aggregate(columnOf(args)), subject: columnOf(args) }),
  };
}

export const ROW_COUNT: Measure = { name: 'row_count', arguments: [], of: () => ({ expr: expr`count(*)` }) };

export const DISTINCT_COUNT = columnMeasure('distinct_count', (value) => expr`count(distinct ${value})`);

export const BETWEEN: Requirement = { arguments: BETWEEN_ARGUMENTS, of: betweenOf };

const COMPARISON_WORDS = { '=': '', '>': 'greater than ', '<': 'less than ' };

/** @param ignored Arguments that dbt_expectations documents for the test, and that change nothing. */
export function comparedWith(
  operator: keyof typeof COMPARISON_WORDS,
  argument: string,
  ...ignored: string[]
): Requirement {
  return {
    arguments: [argument, ...ignored],
    of: (args) => ({
      holds: (figure) => call(operator, figure, expressionOf(args, argument)),
      description: COMPARISON_WORDS[operator] + textOf(args, argument),
    }),
  };
}

/** A dbt_expectations test of one figure for each group of `group_by`, or for the whole table. */
export function measureExpectation(name: string, measure: Measure, requirement: Requirement): Rule {
  return {
    name: `dbt_expectations.${name}`,
    arguments: [...measure.arguments, ...requirement.arguments, 'group_by', 'row_condition'],
    shape(args) {
      const measured = measure.of(args);
      const { holds, description } = requirement.of(args);
      return {
        kind: 'aggregate',
        filter: conditionOf(args),
        groupBy: groupsOf(args, 'group_by'),
        measures: [{ name: measure.name, expr: measured.expr }],
        check: holds(column(measure.name)),
        subject: measured.subject,
        complaint: `is not ${description}`,
        scaffolding: [FALSE_EXPRESSION],
      };
    },
  };
}

/** A dbt_expectations test of the table's columns. */
export function columnsExpectation(
  name: string,
  own: readonly string[],
  expects: (args: Arguments) => ColumnsShape['expects'],
): Rule {
  return {
    name: `dbt_expectations.${name}`,
    arguments: own,
    shape: (args) => ({ kind: 'columns', expects: expects(args) }),
  };
}

/** Names match in any case, so `transform` changes nothing. */
export function columnNamesExpectation(name: string, kind: 'contains' | 'excludes' | 'set' | 'list'): Rule {
  return columnsExpectation(name, ['column_list', 'transform'], (args) => ({
    kind,
    names: textsOf(args, 'column_list'),
  }));
}

export const COMPARISON_ARGUMENTS = ['compare_model', 'row_condition', 'compare_row_condition'];
export const GROUP_ARGUMENTS = ['group_by', 'compare_group_by'];

/** Compares an aggregate of the tested table with one of `compare_model`, group by group. */
export function equalFigures(args: Arguments, table: string, ours: Expr, theirs: Expr, noun: string): QueryShape {
  const source = expectationSource(args, table);
  const other = comparedSource(args, source);
  const keys = keyNames(source.groups);
  const sameGroup = keys.map((key) => `a.${key} = b.${key}`).join(' and ');
  const eitherKey = keys.map((key) => `coalesce(a.${key}, b.${key}) as ${key}, `).join('');
  const byShare = Number(textOf(args, 'tolerance_percent', '0')) !== 0;
  const tolerance = expressionOf(args, byShare ? 'tolerance_percent' : 'tolerance', '0');
  const parts = sql`
    with a as (
      ${selectFrom(source, { figure: ours })}${groupByKeys(source.groups)}
    ), b as (
      ${selectFrom(other, { figure: theirs })}${groupByKeys(other.groups)}
    ), compared as (
      select ${eitherKey}a.figure as expression, b.figure as compare_expression,
        abs(coalesce(a.figure, 0) - coalesce(b.figure, 0)) as expression_difference
      from a ${keys.length > 0 ? `full outer join b on ${sameGroup}` : 'cross join b'}
    ), shares as (
      select compared.*, expression_difference / nullif(expression * 1.0, 0) as expression_difference_percent
      from compared
    )
    select ${shownKeys(source.groups)}expression, compare_expression, expression_difference, expression_difference_percent
    from shares
    where expression_difference${byShare ? '_percent' : ''} > ${constant(tolerance, table)}`;
  return {
    kind: 'query',
    parts,
    valueColumn: 'expression',
    complaint: `The ${noun} does not agree with that of ${other.table}.`,
  };
}

/** The other table's filter and groups default to those of the tested table. */
function comparedSource(args: Arguments, source: QuerySource): QuerySource {
  const groups = isGiven(args, 'compare_group_by') ? groupsOf(args, 'compare_group_by') : source.groups;
  if (groups.length !== source.groups.length) {
    throw new TestError('group_by and compare_group_by must list the same number of columns');
  }
  return {
    table: tableOf(args, 'compare_model', source.table),
    tested: !isGiven(args, 'compare_model'),
    filter: conditionOf(args, 'compare_row_condition') ?? source.filter,
    groups,
  };
}
