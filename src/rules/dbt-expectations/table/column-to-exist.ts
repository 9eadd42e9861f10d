import { namedSubject } from '../../arguments/columns.js';
import { optionalWholeNumberOf, textOf } from '../../arguments/plain.js';
import { columnsExpectation } from '../../forms/columns-expectation.js';

export const columnToExist = columnsExpectation(
  'expect_column_to_exist',
  ['column_name', 'column_index', 'transform'],
  (args) => ({
    kind: 'position',
    name: namedSubject(textOf(args, 'column_name')).name,
    position: optionalWholeNumberOf(args, 'column_index') || undefined,
  }),
);
