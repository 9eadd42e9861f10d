import { readFileSync } from 'node:fs';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createService } from '../../samples/upload-service/service.js';
import { inline, workbook } from '../formats/xlsx/workbook.js';
import { scratch } from '../support/cli.js';
import { type PostgresServer, startPostgres } from './support/postgres.js';

let server: PostgresServer;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server?.stop());

const SHEET = 'xl/worksheets/sheet1.xml';
const APRIL_FIRST = '<c s="1"><v>45748</v></c>';
const cell = (value) =>
  typeof value === 'number' ? `<c><v>${value}</v></c>` : value.startsWith('<') ? value : inline(value);

/** It has a title, the supplier's own headings, merged categories, text among its numbers and dates, and a total. */
const PRICE_LIST = workbook({
  merged: ['A1:F1', 'B4:B5'],
  rows: [
    ['Price list, spring 2025'],
    [],
    ['Article', 'Category', 'Description', 'Net price', 'Valid from', 'Valid to'],
    ['00101', 'Tools', 'Claw hammer&#10;450 g', 12.5, '02.03.2025'],
    ['00102', '', '=Hand saw', 'on request', '02.03.2025'],
    ['00201', 'Paint', '', ' 8,90 ', APRIL_FIRST],
    ['00301', 'Garden', 'Rake', 17, APRIL_FIRST, '01.03.2025'],
    ['4 articles'],
  ].map((cells) => cells.map(cell).join('')),
});

async function start() {
  const database = await server.createDatabase();
  const query = (sql) => server.query(sql, database);
  await query(readFileSync('samples/upload-service/table.sql', 'utf8'));
  const app = await createService({ rules: 'samples/upload-service/schema.yml', database, returns: scratch().folder });
  onTestFinished(() => app.close());
  const upload = async (file) => {
    const headers = { 'content-type': 'application/octet-stream' };
    return (await app.inject({ method: 'POST', url: '/prices', headers, payload: Buffer.from(file) })).json();
  };
  const download = async (url) => unzipSync((await app.inject(url)).rawPayload);
  const loaded = async () =>
    (
      await query(
        "select concat_ws('|', item_no, category, description, price, valid_from, valid_to) as row from prices order by 1",
      )
    ).map(({ row }) => row);
  return { query, upload, download, loaded };
}

test('a messy workbook is loaded, and its rejects are returned, corrected and accepted once', async () => {
  const { query, upload, download, loaded } = await start();
  const first = await upload(PRICE_LIST);
  expect(first).toMatchObject({ status: 'fail', records: 4 });
  const good = ['00101|Tools|Claw hammer\n450 g|12.50|2025-03-02', '00201|Paint|8.90|2025-04-01'];
  expect(await loaded()).toEqual(good);
  expect(await query('select distinct xmin::text from prices')).toHaveLength(1);

  const returned = await download(first.toCorrect);
  const sheet = strFromU8(returned[SHEET]);
  expect(sheet).toMatch(
    /Net price 'on request' is not a .*?<v>5<\/v>.*ends on 01.03.2025, before it starts on 2025-04-01.*?<v>7<\/v>/,
  );
  expect(await upload(zipSync(returned))).toMatchObject({ status: 'fail', records: 2 });
  expect(await loaded()).toEqual(good);

  const edited = sheet.replace('>on request<', '>21,40<').replace('>01.03.2025<', '>01.03.2026<');
  const corrected = zipSync({ ...returned, [SHEET]: strToU8(edited) });
  const answers = await Promise.all([upload(corrected), upload(corrected)]);
  expect(answers).toMatchObject([{ status: 'pass', toCorrect: null }, { status: 'fail' }]);
  expect(strFromU8((await download(answers[1].toCorrect))[SHEET])).toContain("Article '00102'");
  expect(await loaded()).toEqual([
    good[0],
    '00102|Tools|=Hand saw|21.40|2025-03-02',
    good[1],
    '00301|Garden|Rake|17.00|2025-04-01|2026-03-01',
  ]);
});

test('a file of which the database refuses one record loads none', async () => {
  const { query, upload, loaded } = await start();
  await query('alter table prices add constraint cheap check (price > 10)');
  expect(await upload(PRICE_LIST)).toEqual({ error: expect.stringContaining('Nothing was loaded') });
  expect(await loaded()).toEqual([]);
  expect(await upload(readFileSync('samples/upload-service/prices.csv'))).toMatchObject({ status: 'fail', records: 4 });
  expect(await loaded()).toEqual(['00101|Tools|Claw hammer|12.50|2025-03-02']);
});
