import { existsSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { csvOf, EMAIL_IS_SET, orders, rulesOf } from '../causes/generated-orders.js';
import { scratch } from '../support/cli.js';

const OFFLINE = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];
const FEED_IS_KNOWN = {
  name: 'feed',
  data_tests: [{ accepted_values: { name: 'known_feed', values: ['web', 'app', 'crm', 'pos'] } }],
};

let browser: Browser;
beforeAll(async () => {
  const executablePath = process.env.PATH.split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)))
    .find(existsSync);
  if (!executablePath) throw new Error('These tests need chromium on PATH.');
  browser = await chromium.launch({ executablePath, args: [...OFFLINE, '--disable-gpu'] });
});
afterAll(() => browser?.close());

function reportOn(csv, columns) {
  const folder = scratch({ 'orders.csv': csv, 'rowgate.yml': rulesOf({ columns }) });
  expect(folder.run(['test', 'orders.csv', '--report', 'report.html']).status).toBe(1);
  return folder.path('report.html');
}

function usualReport() {
  const records = orders(3000).map((record) =>
    record.feed === 'crm' && record.id % 9 === 0 ? { ...record, email: null } : record,
  );
  return reportOn(csvOf(records), [{ name: 'id', data_tests: ['unique'] }, EMAIL_IS_SET, FEED_IS_KNOWN]);
}

/** `events` lists every request but the page's own, and every complaint or dialog. */
async function open(path, options) {
  const page = await browser.newPage(options);
  onTestFinished(() => page.close());
  const url = pathToFileURL(path).href;
  const events = [];
  page.on('request', (request) => request.url() === url || events.push(request.url()));
  page.on('console', (message) => events.push(message.text()));
  page.on('pageerror', (error) => events.push(error.message));
  await page.goto(url);
  return { page, events };
}

test('it shows verdicts, scales, causes, places and a sample, and fetches nothing', async () => {
  const { page, events } = await open(usualReport());
  expect(await page.locator('h1').textContent()).toBe('fail 2 of 3 tests failed');
  expect(await page.locator('h2').allTextContents()).toEqual(['Verdicts', 'Test by test', 'Sample of invalid rows']);
  expect(await page.locator('.verdicts .badge').allTextContents()).toEqual(['fail', 'fail', 'pass']);
  expect(await page.getByRole('img', { name: /against error_if/ }).count()).toBe(3);
  expect(await page.locator('#test-1 .causes b').first().textContent()).toBe('feed = crm');
  expect(await page.getByRole('img', { name: /Failures lie in/ }).count()).toBe(2);
  expect(await page.getByText(/^This is a sample: \d+ of \d+ invalid rows/).isVisible()).toBe(true);
  expect(events).toEqual([]);
});

test('the keyboard alone switches the theme, follows a link and filters the sample', async () => {
  const { page } = await open(usualReport(), { colorScheme: 'light' });
  const { keyboard } = page;
  const focused = () => page.evaluate(() => document.activeElement.id);
  const shown = () => page.locator('#rows tr:visible td:first-child').allTextContents();
  await keyboard.press('Tab');
  await keyboard.press('Enter');
  expect(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme)).toBe('dark');
  await keyboard.press('Tab');
  await keyboard.press('Enter');
  await expect.poll(focused).toBe('test-1');
  await keyboard.press('Tab');
  expect(await focused()).toBe('words');
  await keyboard.type('EDI');
  expect(new Set(await shown())).toEqual(new Set(['known_feed']));
  expect(await page.locator('#shown').textContent()).toMatch(
    new RegExp(`^${(await shown()).length} of \\d+ sampled rows`),
  );
  await keyboard.press('Tab');
  await keyboard.press('ArrowDown');
  await expect.poll(shown).toEqual([]);
});

test.each(['light', 'dark'])('the %s theme has readable contrast, and fits a phone', async (colorScheme) => {
  const { page } = await open(usualReport(), { colorScheme, viewport: { width: 380, height: 800 } });
  const inks = ['ink', 'quiet', 'link', 'pass', 'warn', 'fail', 'error'];
  const [paper, card, ...colors] = await page.evaluate(
    (names) => names.map((name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`)),
    ['page', 'card', ...inks],
  );
  const luminance = (hex) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, weight, place) => {
      const channel = Number.parseInt(hex.slice(1 + 2 * place, 3 + 2 * place), 16) / 255;
      return sum + weight * ((channel + 0.055) / 1.055) ** 2.4;
    }, 0.05);
  expect(luminance(paper) > 0.5).toBe(colorScheme === 'light');
  for (const ratio of colors.flatMap((color) => [paper, card].map((ground) => luminance(color) / luminance(ground)))) {
    expect(Math.max(ratio, 1 / ratio)).toBeGreaterThan(4.5);
  }
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(380);
});

test('markup and terminal escapes in values and names stay text', async () => {
  const awkward = '</script><script>document.title=1</script><b id="made">]]>\x1b[31m\'';
  const spelled = awkward.replace('\x1b', '\\u001b');
  const records = orders(400).map(({ id }) =>
    id % 10 === 0 ? { code: awkward, [awkward]: awkward } : { code: 'a', [awkward]: 'b' },
  );
  const code = { name: 'code', data_tests: [{ accepted_values: { name: awkward, values: ['a'] } }] };
  const { page, events } = await open(reportOn(csvOf(records), [code]));
  expect(await page.locator('.verdicts a').textContent()).toBe(spelled);
  expect(await page.locator('.causes b').first().textContent()).toBe(`${spelled} = ${spelled}`);
  expect(await page.locator('#rows code').first().textContent()).toBe(spelled);
  expect([await page.locator('script').count(), await page.locator('#made').count(), events]).toEqual([1, 0, []]);
});

test("its policy runs no script but the page's own", async () => {
  const { page, events } = await open(usualReport());
  await page.evaluate(() =>
    document.body.append(Object.assign(document.createElement('script'), { text: 'document.title = "ran"' })),
  );
  expect(await page.title()).not.toBe('ran');
  await expect.poll(() => events.join()).toContain('Content Security Policy');
});

test('without scripts it still shows every row', async () => {
  const { page } = await open(usualReport(), { javaScriptEnabled: false });
  expect(await page.locator('#rows tr:visible').count()).toBeGreaterThan(100);
  expect(await page.locator('#filters').isVisible()).toBe(false);
});

test('a million failures take under 2 MB', async () => {
  const path = reportOn(`id,email\n${'1,\n'.repeat(1_000_000)}`, [EMAIL_IS_SET]);
  expect(statSync(path).size).toBeLessThan(2_000_000);
  const { page } = await open(path);
  expect(await page.getByText(/This is a sample: \d+ of 1,000,000 invalid rows/).isVisible()).toBe(true);
});
