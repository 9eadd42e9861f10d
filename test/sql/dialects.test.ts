import { describe, expect, it } from 'vitest';
import { DIALECT_NAMES, dialectFor } from '../../src/databases/registry.js';
import { createExportTable } from '../../src/export/database/export-table.js';
import { FUNCTION_NAMES } from '../../src/expression/functions/registry.js';
import { childrenOf } from '../../src/expression/tree.js';
import { storedPlace } from '../../src/sql/qualify.js';
import { renderExpression } from '../../src/sql/render-expression.js';
import { zoneOf } from '../../src/sql/render-value.js';
import { translatePattern } from '../../src/sql/translate-pattern.js';
import { BOUND } from './evaluating.js';

it('has a case for each function of the expression language', () => {
  const calls = (node) => [...(node.kind === 'call' ? [node.name] : []), ...childrenOf(node).flatMap(calls)];
  const used = new Set(BOUND.flatMap(({ typed }) => calls(typed)));
  expect(FUNCTION_NAMES.filter((name) => !used.has(name))).toEqual([]);
});

// BigQuery's SQL for each case runs in ZetaSQL, in the engine tests.
it.each(DIALECT_NAMES.filter((name) => name !== 'bigquery'))(
  '%s writes every case, or says that it lacks the function',
  (name) => {
    const target = { dialect: dialectFor(name), timezone: 'UTC' };
    for (const { text, typed } of BOUND) {
      if (text.startsWith('regexp_replace') && !target.dialect.replaceMatches)
        expect(() => renderExpression(typed, target)).toThrow('singular test');
      else expect(renderExpression(typed, target), text).not.toMatch(/undefined|\[object/);
    }
  },
);

describe('the export table', () => {
  const ddl = (name) => {
    const dialect = dialectFor(name);
    return createExportTable(
      storedPlace({ schema: 'mart' }, dialect),
      dialect.storedName('ATA_INVALID_RECORDS_Shop'),
      dialect,
    );
  };

  it.each([
    ['duckdb', '"mart"."ATA_INVALID_RECORDS_Shop"', '"PROCESSING_TIME" TIMESTAMPTZ', undefined],
    ['postgres', '"mart"."ATA_INVALID_RECORDS_Shop"', '"RECORD_ID" TEXT', undefined],
    ['spark', '`mart`.`ATA_INVALID_RECORDS_Shop`', '`RECORD_ID` STRING', undefined],
    ['snowflake', '"MART"."ATA_INVALID_RECORDS_SHOP"', '"PROCESSING_TIME" TIMESTAMP_TZ', '("CONFIGURATION_ID"'],
    ['bigquery', '`mart`.`ATA_INVALID_RECORDS_Shop`', '`LINE_NUMBER` INT64', '`CONFIGURATION_ID`'],
    ['databricks', '`mart`.`ATA_INVALID_RECORDS_Shop`', '`PROCESSING_TIME` TIMESTAMP,', '(`CONFIGURATION_ID`'],
    ['databricks-hive', '`mart`.`ATA_INVALID_RECORDS_Shop`', '`RECORD_ID` STRING', undefined],
    ['iomete', '`mart`.`ATA_INVALID_RECORDS_Shop`', '`RECORD_ID` STRING', undefined],
  ])('in %s', (name, table, column, firstCluster) => {
    expect(ddl(name)).toContain(`CREATE TABLE IF NOT EXISTS ${table} (`);
    expect(ddl(name)).toContain(column);
    expect(ddl(name)).not.toMatch(/NOT NULL|KEY/);
    expect(/CLUSTER BY ([^,]*)(,[^,]*){3}$/.exec(ddl(name))?.[1]).toBe(firstCluster);
  });
});

it.each([
  ['snowflake', '"a""`\\"', "'\\u0027\\\\\\u000a'"],
  ['bigquery', '`a"\\u0060\\\\`', "'\\u0027\\\\\\u000a'"],
  ['databricks', '`a"``\\`', "'\\u0027\\\\\\u000a'"],
])('%s keeps quotes and backslashes as text', (name, identifier, literal) => {
  expect([dialectFor(name).quote('a"`\\'), dialectFor(name).text("'\\\n")]).toEqual([identifier, literal]);
});

it('refuses a pattern that RE2 would misread', () => {
  expect(() => translatePattern('a(?=b)', '', 're2')).toThrow('looking ahead');
  expect(() => translatePattern('a.\\mb', '', 're2')).toThrow('the start or end of a word');
});

it('names a zone that is given as an offset', () => {
  expect(['+02:00', '-07:00', 'Europe/Prague'].map((timezone) => zoneOf({ timezone }))).toEqual([
    'Etc/GMT-2',
    'Etc/GMT+7',
    'Europe/Prague',
  ]);
  expect(() => zoneOf({ timezone: '+05:30' })).toThrow('Asia/Kolkata');
});

it.each([
  ['snowflake', 'VARIANT'],
  ['bigquery', 'JSON'],
  ['databricks', 'variant'],
  ['spark', 'variant'],
])("%s parses only JSON text for a user's %s column", (name, type) => {
  const parses = (isPlain) => dialectFor(name).fromText('x', type, isPlain).includes('PARSE_JSON(x');
  expect([parses(false), parses(true)]).toEqual([true, false]);
});
