import { describe, expect, it } from 'vitest';
import { Decimal } from '../../src/data/decimal.js';
import { RowgateError } from '../../src/data/errors.js';
import { formatValue } from '../../src/data/format-value.js';
import { inferValue, readValue } from '../../src/data/read-value.js';
import { parseDataType } from '../../src/data/type-names.js';
import { Moment, Unreadable } from '../../src/data/value.js';

function read(text, type, options = {}) {
  const spelling = { timezone: 'UTC', ...options };
  const value = readValue(text, parseDataType(type), spelling);
  return value instanceof Unreadable ? value : formatValue(value, spelling.timezone);
}

const PRAGUE = { timezone: 'Europe/Prague' };

describe('readValue', () => {
  it.each([
    ['integer', ' +007\t', '7'],
    ['integer', '12.0', '12'],
    ['integer', '1.5E3', '1500'],
    ['integer', '-2147483648', '-2147483648'],
    ['bigint', '9007199254740993', '9007199254740993'],
    ['numeric', '19.990', '19.990'],
    ['numeric', '-.5', '-0.5'],
    ['numeric', '5.', '5'],
    ['numeric', '25e-3', '0.025'],
    ['numeric(10,2)', '1.005', '1.01'],
    ['numeric(10,2)', '-1.005', '-1.01'],
    ['numeric(4,2)', '99.994', '99.99'],
    ['numeric(3)', '2.5', '3'],
    ['numeric', '1,5', '1.5', { decimal: ',' }],
    ['numeric', '1.234.567,80', '1234567.80', { thousands: '.' }],
    ['numeric', '-1\u00a0234,5', '-1234.5', { thousands: ' ', decimal: ',' }],
    ['integer', '12,34,567', '1234567', { thousands: ',' }],
    ['numeric', '-3.10 €', '-3.10', { currency: '€' }],
    ['numeric', '$ (1,234.50)', '-1234.50', { currency: '$', thousands: ',', accounting: true }],
    ['numeric', '4.25-', '-4.25', { accounting: true }],
    ['numeric', '12,5 %', '0.125', { percent: true, decimal: ',' }],
    ['double', '1.1%', '0.011', { percent: true }],
    ['date', '45292', '2024-01-01', { dateFormat: 'excel_serial' }],
    ['date', '59', '1900-02-28', { dateFormat: 'excel_serial' }],
    ['timestamp', '45292.520833333336', '2024-01-01 12:30:00', { dateFormat: 'excel_serial' }],
    ['timestamptz', '253402300799999', '9999-12-31 23:59:59.999+00:00', { dateFormat: 'epoch_millis' }],
    ['timestamp', '-1', '1969-12-31 23:59:59.999', { dateFormat: 'epoch_millis' }],
    ['date', 'Infinity', 'infinity', { dateFormat: 'dd/MM/yyyy' }],
    ['timestamptz', '-infinity', '-infinity', PRAGUE],
    ['timestamptz', '2023-01-09 07:45:00 EST', '2023-01-09 12:45:00+00:00'],
    ['timestamptz', '2023-07-09 7:45 am cest', '2023-07-09 05:45:00+00:00'],
    ['timestamptz', '2023-07-09 07:45 America/New_York', '2023-07-09 11:45:00+00:00'],
    ['timestamptz', '2023-10-29T02:30+02:00[Europe/Prague]', '2023-10-29 00:30:00+00:00'],
    ['timestamptz', '2023-07-09 07:45 CST', '2023-07-09 08:45:00-05:00', { timezone: 'America/Chicago' }],
    ['timestamptz', '2023-07-09 07:45 CST', '2023-07-09 07:45:00+08:00', { timezone: 'Asia/Shanghai' }],
    ['timestamp', '2023-07-09 07:45 IST', '2023-07-09 07:45:00'],
    ['timestamptz', 'Mon Jan  9 07:45:00 PST 2023', '2023-01-09 15:45:00+00:00', { dateFormat: '%a %b %e %T %Z %Y' }],
    ['double', '1e21', '1e+21'],
    ['double', 'nan', 'NaN'],
    ['double', '-inf', '-Infinity'],
    ['boolean', ' Yes', 'true'],
    ['boolean', '0', 'false'],
    ['text', ' a ', ' a '],
    ['varchar(2)', '😀😀', '😀😀'],
    ['uuid', 'A0EEBC999C0B4EF8BB6D6BB9BD380A11', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'],
    ['time', '9:05 pm', '21:05:00'],
    ['time', '12:00:00.25 AM', '00:00:00.25'],
    ['timestamp', '2025-01-31 10:30', '2025-01-31 10:30:00'],
    ['time', '10:00:00.0000005', '10:00:00'],
    ['time', '10:00:00.0000015', '10:00:00.000002'],
    ['timestamp', '2025-01-31', '2025-01-31 00:00:00'],
    ['timestamp', '1969-12-31T23:59:59.9999996', '1970-01-01 00:00:00'],
    ['timestamp', '2025-01-31T10:30:00+02:00', '2025-01-31 10:30:00'],
    ['timestamp', '2025-01-31 24:00:00', '2025-02-01 00:00:00'],
    ['timestamp', '1/31/2025 1:05:09 PM', '2025-01-31 13:05:09'],
    ['timestamptz', '2025-01-31T10:30:00-0330', '2025-01-31 14:00:00+00:00'],
    ['timestamptz', '2025-01-31 10:30:00+10', '2025-01-31 00:30:00+00:00'],
    ['timestamptz', '20250131T103000Z', '2025-01-31 11:30:00+01:00', PRAGUE],
    ['timestamptz', 'Fri, 31 Jan 2025 10:30:00 GMT', '2025-01-31 16:00:00+05:30', { timezone: '+05:30' }],
    ['timestamptz', '2025-07-01 12:00', '2025-07-01 12:00:00+02:00', PRAGUE],
    ['timestamptz', '2025-03-30 02:30', '2025-03-30 03:30:00+02:00', PRAGUE],
    ['timestamptz', '2025-10-26 02:30', '2025-10-26 02:30:00+01:00', PRAGUE],
    ['timestamptz', '2025-10-26 01:59', '2025-10-26 01:59:00+02:00', PRAGUE],
    ['timestamptz', '1850-01-01 00:00', '1850-01-01 00:00:00-06:59:56', { timezone: 'America/Denver' }],
    ['date', '2031-01-01', '2031-01-01', { timezone: 'America/Denver' }],
    ['interval', '1 year 14 months 3 days 4:05:06.5', '2 years 2 mons 3 days 04:05:06.5'],
    ['interval', '1.5 days ago', '-1 days -12:00:00'],
    ['interval', 'P1W2DT3H', '9 days 03:00:00'],
    ['interval', '-00:00:30', '-00:00:30'],
  ])('reads %s %j as %j', (type, text, expected, options) => {
    expect(read(text, type, options)).toBe(expected);
  });

  it.each([
    '2025/01/31',
    '2025.1.31',
    '20250131',
    '31 Jan 2025',
    '31-JAN-2025',
    'January 31st, 2025',
    'Jan 31 2025',
    '31.01.2025',
    '31. 1. 2025',
    '31/01/2025',
    '01/31/2025',
    '2025-01-31 00:00:00',
    '2025-01-31T00:00:00.000Z',
  ])('reads the date %s', (text) => {
    expect(read(text, 'date')).toBe('2025-01-31');
  });

  it.each([
    ['%d/%m/%Y', '01/02/2025', '2025-02-01 00:00:00'],
    ['MM/dd/yyyy', '1/2/2025', '2025-01-02 00:00:00'],
    ['dd/mm/yyyy', '01/02/2025 10:30', '2025-02-01 10:30:00'],
    ['dd/MM/yyyy HH:mm', '01/02/2025', '2025-02-01 00:00:00'],
    ['dd/MM/yyyy', '2025-02-01', '2025-02-01 00:00:00'],
    ['yyyy-dd-MM', '2025-01-02', '2025-02-01 00:00:00'],
    ['DD-MON-YY HH24:MI:SS', '01-FEB-69 10:30:15', '1969-02-01 10:30:15'],
    ['YYYY-MM-DD HH:MM:SS', '2025-02-01 10:30:15', '2025-02-01 10:30:15'],
    ["yyyyMMdd'T'HHmmss.SSSXXX", '20250201T103015.250Z', '2025-02-01 10:30:15.25'],
    ['%a %-d %B %Y, %I.%M %p', 'Sat 1 February 2025, 12.30 am', '2025-02-01 00:30:00'],
    ['%Y-%m', '2025-02', '2025-02-01 00:00:00'],
    ['%s', '1738405815', '2025-02-01 10:30:15'],
  ])('follows the date format %s', (dateFormat, text, expected) => {
    expect(read(text, 'timestamp', { dateFormat })).toBe(expected);
  });

  it.each([
    ['integer', '2.6', /has a fraction/],
    ['integer', '2147483648', /32-bit integer: declare bigint/],
    ['integer', '0x1F', /^is not an integer$/],
    ['integer', '  ', /blank: set --trim/],
    ['integer', 'N/A', /--null-values/],
    ['integer', '12\u00a0', /no-break space/],
    ['integer', '1,234', /--thousands , or --decimal ,/],
    ['numeric', '12,50', /looks like a decimal comma: set --decimal ,$/],
    ['numeric', '1,234.50', /set --thousands ,$/],
    ['numeric', '1.234,50', /set --thousands \. --decimal ,$/],
    ['numeric', '1.500', /--thousands \. or --decimal \./, { decimal: ',' }],
    ['numeric', '1,5', /decimal comma/, { thousands: ',' }],
    ['numeric', '0,500', /decimal comma/, { thousands: ',' }],
    ['numeric', '$12.50', /set --currency '\$'$/],
    ['numeric', '$12.50', /set --currency '\$'$/, { currency: '€' }],
    ['numeric', '(12 EUR)', /set --currency, and .* set --accounting$/],
    ['numeric', '1.234,50 €', /set --thousands \. --decimal ,$/, { currency: '€' }],
    ['numeric', '5%', /set --percent/, { currency: '€' }],
    ['numeric', '4.25-', /set --accounting/],
    ['numeric', '(-4.25)', /two signs/, { accounting: true }],
    ['numeric', '€5%', /not a number/, { currency: '€', percent: true }],
    ['timestamp', '1704067200000', /--date-format epoch_millis/],
    ['date', '45292', /--date-format excel_serial/],
    ['date', '60', /no such day/, { dateFormat: 'excel_serial' }],
    ['date', '45292.5', /time of day/, { dateFormat: 'excel_serial' }],
    ['timestamptz', '2025-01-31 10:00 Europe/Atlantis', /zone is not known/],
    ['time', 'infinity', /not a time/],
    ['numeric', 'NaN', /only a double/],
    ['numeric', '1e999999999', /exponent/],
    ['numeric(4,2)', '99.995', /too large for numeric\(4,2\)/],
    ['double', '1e999', /out of range/],
    ['double', '1e-999', /out of range/],
    ['boolean', 'maybe', /not a boolean/],
    ['varchar(2)', 'abc', /longer than 2 characters/],
    ['uuid', 'a0eebc99', /not a UUID/],
    ['date', '01/02/2025', /--date-format dd\/MM\/yyyy or MM\/dd\/yyyy/],
    ['date', '2025-02-29', /no such day/],
    ['date', '0000-00-00', /no such day/],
    ['date', '01.31.2025', /date order/],
    ['date', '31/01/25', /two digits/],
    ['date', '2025-01-311', /not a date/],
    ['date', '2025-01-31 00:00:01', /time of day/],
    ['date', '01/31/2025', /date order/, { dateFormat: 'dd/MM/yyyy' }],
    ['date', '31 Jan 2025', /in the format dd\/MM\/yyyy/, { dateFormat: 'dd/MM/yyyy' }],
    ['timestamp', '2025-01-31 25:00', /no such time/],
    ['timestamp', '2025-01-31 13:00 PM', /no such time/],
    ['timestamptz', '2025-01-31 10:00 CST', /offset/],
    ['time', '10:60', /no such time/],
    ['interval', '3 fortnights', /not an interval/],
  ])('says why %s %j is unreadable, without quoting it', (type, text, reason, options) => {
    const value = read(text, type, options);
    expect(value.reason).toMatch(reason);
    expect(value.reason).not.toContain(text === 'NaN' ? '"' : text);
  });

  it.each(['%Q/%Y', 'dd/MM', 'dd/dd/yyyy', 'yyyy-ww'])('refuses the date format %s', (dateFormat) => {
    expect(() => read('2025-01-31', 'date', { dateFormat })).toThrow(RowgateError);
  });

  it('refuses an unknown zone', () => {
    expect(() => read('2025-01-31', 'timestamptz', { timezone: 'Mars/Olympus' })).toThrow(/Unknown time zone/);
  });
});

it.each([
  ['007', 7n],
  ['20250131', 20250131n],
  [' 1.50', new Decimal(150n, 2)],
  ['TRUE', true],
  ['NaN', Number.NaN],
  ['1970-01-02', new Moment('date', 86_400_000_000n)],
  ['1970-01-01 00:01', new Moment('timestamp', 60_000_000n)],
  ['1970-01-01T01:00+01', new Moment('instant', 0n)],
  ['01/02/2025', '01/02/2025'],
  ['no', 'no'],
  ['Nan', 'Nan'],
  [' A1 ', ' A1 '],
])('readSpelled reads %j', (text, expected) => {
  expect(inferValue(text, { timezone: 'UTC' })).toEqual(expected);
});
