import { namedSubject } from '../../arguments/columns.js';
import { textOf } from '../../arguments/plain.js';
import { columnsExpectation } from '../../forms/columns-expectation.js';

export const columnValuesToBeOfType = columnsExpectation(
  'expect_column_values_to_be_of_type',
  ['column_name', 'column_type'],
  (args) => ({
    kind: 'type',
    name: namedSubject(textOf(args, 'column_name')).name,
    types: [textOf(args, 'column_type')],
  }),
);
