import { expect, it } from 'vitest';
import { Decimal } from '../../src/data/decimal.js';
import { recordIdJson, recordIdText } from '../../src/data/format-value.js';
import { Moment } from '../../src/data/value.js';

it.each([
  [null, null, 'null'],
  ['0"7', '0"7', '"0\\"7"'],
  [true, 'true', 'true'],
  [9007199254740993n, '9007199254740993', '9007199254740993'],
  [new Decimal(1250n, 2), '12.50', '12.50'],
  [6.295, '6.295', '6.295'],
  [Number.NaN, 'NaN', '"NaN"'],
  [new Moment('date', 0n), '1970-01-01 00:00:00', '"1970-01-01 00:00:00"'],
  [new Moment('timestamp', -500_000n), '1969-12-31 23:59:59.5', '"1969-12-31 23:59:59.5"'],
  [new Moment('instant', 0n), '1969-12-31 17:00:00', '"1969-12-31 17:00:00"'],
])('writes key %# in a RECORD_ID', (value, text, json) => {
  expect([recordIdText(value, 'America/Denver'), recordIdJson(value, 'America/Denver')]).toEqual([text, json]);
});
