import { expect, it } from 'vitest';
import { describeType, parseDataType } from '../../src/data/type-names.js';

it.each([
  ['INT', 'integer'],
  ['int8', 'bigint'],
  ['INT64', 'bigint'],
  [' Decimal ( 10 , 2 ) ', 'numeric(10,2)'],
  ['NUMBER(38)', 'numeric(38,0)'],
  ['number', 'numeric'],
  ['float(53)', 'double precision'],
  ['character  varying(20)', 'varchar(20)'],
  ['nvarchar(max)', 'text'],
  ['timestamp(3) with time zone', 'timestamptz'],
  ['TIMESTAMP_NTZ(9)', 'timestamp'],
  ['uuid', 'uuid'],
  ['array<struct<a:int>>', 'text'],
  ['integer[]', 'text'],
  ['jsonb', 'text'],
])('reads the type %j as %s', (sql, name) => {
  expect(describeType(parseDataType(sql))).toBe(name);
  expect(parseDataType(name)).toEqual(parseDataType(sql));
});

it.each(['', 'intger', 'constructor', 'numeric(0)', 'varchar(1,2)', 'numeric(10,2', 'jsonish'])(
  'knows no %j',
  (sql) => {
    expect(parseDataType(sql)).toBeUndefined();
  },
);
