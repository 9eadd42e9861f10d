import { expr, subject } from '../../../expression/build.js';
import { allOf } from '../../arguments/expressions.js';
import { unignoredRecords } from '../../arguments/missing-values.js';
import { textsOf } from '../../arguments/plain.js';
import { describeList } from '../../arguments/value-set.js';
import { recordExpectation } from '../../forms/row-expectation.js';

export const selectColumnValuesToBeUniqueWithinRecord = recordExpectation(
  'expect_select_column_values_to_be_unique_within_record',
  ['column_list', 'ignore_row_if', 'quote_columns'],
  (args) => {
    const names = textsOf(args, 'column_list');
    const values = names.map(subject);
    const present = values.map((value) => expr`${value} is not null`);
    const apart = values.flatMap((value, index) => values.slice(index + 1).map((later) => expr`${value} <> ${later}`));
    return {
      filter: unignoredRecords(args, values),
      check: allOf([...present, ...apart]),
      complaint: `lacks or repeats a value among ${describeList(names)}`,
    };
  },
);
