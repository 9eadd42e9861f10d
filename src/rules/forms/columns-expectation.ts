import { textsOf } from '../arguments/plain.js';
import type { Arguments, Rule } from '../rule.js';
import type { ColumnsShape } from '../shape.js';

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
