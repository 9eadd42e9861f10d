import { describe, expect, test } from 'vitest';
import { renderText } from '../../src/jinja/template.js';
import { rendered } from './rendering.js';

const doubled = (name) => `{% set ${name} = [1] %}${`{% set ${name} = [${name}, ${name}] %}`.repeat(40)}`;

describe('a template that runs away', () => {
  test.each([
    ['{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}', 'steps'],
    ['{% set a = [1] %}{% for x in a %}{% do a.extend(a) %}{% endfor %}', '1000000 items'],
    [`${doubled('a')}${doubled('b')}{{ a == b }}`, 'steps'],
    ["re.match('(a+)+$', 'a' * 40 ~ 'b')", 'steps'],
    ["('a' * 99999 ~ 'b' ~ 'a' * 99999) in 'a' * 9999999", 'steps'],
    ["{% set s = 'a' * 9999990 %}{% for i in range(99999) %}{{ ''[s ~ i] }}{% endfor %}", 'steps'],
    ['itertools.permutations(range(20)) | list', 'steps'],
    [
      '{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}',
      /more than 200 deep\. \(in macro m, .*; …; in macro m, [^;]*\)$/,
    ],
    ['{% for x in [1] recursive %}{{ loop([1]) }}{% endfor %}', 'more than 200 deep'],
    ['{% set a = [] %}{% do a.append(a) %}{{ a }}', 'nested too deep'],
    [`${'-'.repeat(50_000)}1`, 'not a valid'],
    [`${'('.repeat(60)}1${')'.repeat(60)}`, 'nested more than 50'],
    ['{% if 1 %}'.repeat(60), 'nested more than 50'],
    [`{% set s = 'a' %}${'{% set s = s ~ s %}'.repeat(40)}`, '10000000 characters'],
    ["'a' * 10 ** 12", '10000000 characters'],
    ["('a' * 9999) | replace('', 'b' * 9999)", '10000000 characters'],
    ["(['a' * 9999] * 9999) | join", '10000000 characters'],
    ["'%999999999d' % 1", '10000000 characters'],
    ["'a'.center(10 ** 9)", '10000000 characters'],
    ['[1] * 10 ** 9', '1000000 items'],
    ['itertools.repeat(1) | list', '1000000 items'],
    ['range(10 ** 9)', '100000 numbers'],
    ['9 ** (9 ** 9)', '4300 digits'],
    [`{% set n = 99 %}${'{% set n = n * n %}'.repeat(40)}`, '4300 digits'],
    ["('9' * 99999) | int", '4300 digits'],
  ])('stops, case %#', (source, message) => {
    expect(() => rendered(source)).toThrow(message);
    expect(rendered('1')).toBe('1');
  });

  test("can't give a setting a value too large to print", () =>
    expect(() => renderText("{{ ['a' * 9999999] * 9999 }}", () => undefined)).toThrow('steps'));
});

test('ordinary work stays within the limits', () => {
  const distinct =
    "{% set seen = [] %}{% for i in range(5000) if 'c' ~ i not in seen %}{% do seen.append('c' ~ i) %}{% endfor %}";
  expect(rendered(`${distinct}{{ seen | length }}`)).toBe('5000');
  expect(rendered("re.sub('\\s+', ' ', 'select  1 ' * 10000) | length")).toBe('90000');
  expect(
    rendered(
      '{% macro m(n) %}{% if n %}{% for i in [1] %}{{ m(n - 1) }}{% endfor %}{% endif %}{% endmacro %}{{ m(190) }}',
    ),
  ).toBe('');
});

test('no value leads to JavaScript', () => {
  const values =
    `'a' 1 1.5 none true [] () {} set([]) range(1) range 'a'.upper ([]|select) namespace() cycler(1) loop re
    re.compile('a') re.match('a','a') datetime.date datetime.date.today() datetime.timedelta() pytz.utc`.split(/\s+/);
  const names = 'constructor prototype __proto__ __class__ __globals__ toString valueOf hasOwnProperty call type'.split(
    ' ',
  );
  for (const value of values) {
    const reach = (name) =>
      `{{ (${value}).${name} }}{{ (${value})['${name}'] }}{{ (${value}) | attr('${name}') }}{{ '{0.${name}}'.format(${value}) }}`;
    expect(rendered(`{% for _ in [1] %}${names.map(reach).join('')}{% endfor %}`), value).toBe('');
  }
  for (const name of names) {
    expect(rendered(`${name} is defined`)).toBe('False');
    expect(() => rendered(`1 | ${name}`)).toThrow('no Jinja filter');
    expect(() => rendered(`1 is ${name}`)).toThrow('no Jinja test');
  }
});
