import { namedSubject } from '../../arguments/columns.js';
import { textOf, textsOf } from '../../arguments/plain.js';
import { columnsExpectation } from '../../forms/columns-expectation.js';

export const columnValuesToBeInTypeList = columnsExpectation(
  'expect_column_values_to_be_in_type_list',
  ['column_name', 'column_type_list'],
  (args) => ({
    kind: 'type',
    name: namedSubject(textOf(args, 'column_name')).name,
    types: textsOf(args, 'column_type_list'),
  }),
);
