import { describe, expect, test } from 'vitest';
import { JinjaError } from '../../src/jinja/jinja-error.js';
import { fromJson, toJson } from '../../src/jinja/python/json.js';
import { findDefinitions, Macro, parametersOf, parseTemplate, render, renderText } from '../../src/jinja/template.js';
import { Attributes, define, JinjaObject } from '../../src/jinja/values.js';
import { NumberArgument } from '../../src/rules/rule.js';
import { rendered } from './rendering.js';

/** Renders `q.sql`, which can call the macros of `m.sql`. */
function renderWith(macros, source, names = {}, options = {}) {
  const known = new Map(Object.entries(names));
  const context = (name) => known.get(name);
  for (const definition of findDefinitions(macros, 'm.sql')) known.set(definition.name, new Macro(definition, context));
  return render(parseTemplate(source, { file: 'q.sql', line: 1 }), context, options);
}

describe('a file of macros', () => {
  const macros = `{# {% macro commented() %}{% endmacro %} #}
{% macro twice(x, by=2) %}{{ return([x] * by) }}never{% endmacro %}
{% macro bad_syntax() %}
  {{ 1 + }}{% endmacro %}
{% macro bad_quote() %}{{ 'a }}{% endmacro %}
{% macro unended() %}
{% materialization m, adapter='x' %}{% anything %}{% endmaterialization %}
{% docs d %}{% macro documented() %}{% enddocs %}
{% test positive(model, column_name) %}{{ kwargs }}{{ fails() }}{% endtest %}
{% macro fails() %}
  {% if false %}
  {% elif 1 / 0 %}{% endif %}
{% endmacro %}`;

  test('lists its definitions with their lines', () => {
    const found = findDefinitions(macros, 'm.sql');
    expect(found.map(({ kind, name, place }) => `${kind} ${name} ${place.line}`)).toEqual([
      'macro twice 2',
      'macro bad_syntax 3',
      'macro bad_quote 5',
      'macro unended 6',
      'test positive 9',
      'macro fails 10',
    ]);
    expect(parametersOf(found[4])).toEqual({ names: ['model', 'column_name'], varargs: false, kwargs: true });
  });

  test('gives what a macro returns', () => expect(renderWith(macros, '{{ twice(1) + [3] }}')).toBe('[1, 1, 3]'));

  test.each([
    ['bad_syntax()', /^m\.sql:4: .*not a valid.* \(in macro bad_syntax, called from q\.sql:2\)$/],
    ['bad_quote()', /^m\.sql:5: .*not closed/],
    ['unended()', /^m\.sql:6: .*Add \{% endmacro %\}/],
    ['twice(1, b=2)', /^m\.sql:2: twice\(\) has no argument 'b'\. It takes x, by\./],
    [
      'positive()',
      /^m\.sql:12: .*zero\. \(in macro fails, called from m\.sql:9; in macro positive, called from q\.sql:2\)$/,
    ],
    ['twice(1) + 1', /^q\.sql:2: '\+' does not work on list and int\.$/],
    ['return(1)', /^q\.sql:2: .*outside a macro/],
  ])('names the place of the error in %s', (call, message) =>
    expect(() => renderWith(macros, `\r\n{{ ${call} }}`)).toThrow(message),
  );
});

describe('the host', () => {
  test('supplies functions, lazy attributes and objects', () => {
    class Relation extends JinjaObject {
      type = 'Relation';
      text = () => '\ue0001\ue001';
    }
    const adapter = new Attributes('adapter', {
      quote: define('quote', 'name, mark?', (name, mark = '"') => mark + name + mark),
      get unused() {
        throw new Error('not lazy');
      },
    });
    const source = "{{ adapter.quote(mark='`', name='a') }} {{ ('from ' ~ table) | upper }}";
    expect(renderWith('', source, { adapter, table: new Relation() })).toBe('`a` FROM \ue0001\ue001');
  });

  test('can interrupt with an exception of its own', () => {
    const question = new Error('a query');
    const ask = define('ask', '', () => {
      throw question;
    });
    expect(() => renderWith('{% macro m() %}{{ ask() }}{% endmacro %}', '{{ m() }}', { ask })).toThrow(question);
    expect(question.message).toBe('a query');
  });

  test.each(['nothing()', 'package.nothing()'])('is told that %s needs a macro', (call) =>
    expect(() => renderWith('', `{{ ${call} }}`)).toThrow(expect.objectContaining({ needsMacro: true })),
  );

  test('can be lenient with unknown names, but not inside macros', () => {
    const lenient = (source) =>
      renderWith('{% macro m() %}{{ a.b }}{% endmacro %}', source, {}, { undefined: 'lenient' });
    expect(lenient('[{{ a.b(1)[2].c }}]')).toBe('[]');
    expect(() => lenient('{{ m() }}')).toThrow("'a' is undefined");
  });
});

describe('a setting', () => {
  const setting = (text) => renderText(text, () => undefined);

  test.each([
    ['{{ 1 + 1 }}', new NumberArgument('2')],
    ['{{ -0.12345678901234567890123 }}', new NumberArgument('-0.12345678901234567890123')],
    ["{% if true %}{{ {'a': (none, 1.0)} }}{% endif %}\n", { a: [null, new NumberArgument('1.0')] }],
    ["{{ 'ab' | map('upper') }}", ['A', 'B']],
    ['{{ "[\'a\', -1, True]" | as_native }}', ['a', new NumberArgument('-1'), true]],
    ["{{ '1 + 1' | as_native }}", '1 + 1'],
    ['{{ 1 | as_text }}', '1'],
    ['{{ 1 }}{{ 2 }}', '12'],
    ["{{ 'a' if false }}{{ unknown | default('') }}", ''],
  ])('%s', (text, value) => expect(setting(text)).toEqual(value));

  test.each(['{{ typo }}', "{{ 'a' ~ typo }}", '{{ [typo] }}', '{{ typo | join }}', "{{ 'x' | as_number }}"])(
    'refuses %s',
    (text) => expect(() => setting(text)).toThrow(JinjaError),
  );
});

test("a macro's parameters may have dbt's types", () =>
  expect(
    renderWith('{% macro m(a: Dict[str, int], b: str = {1: 2}) %}{{ a }}{{ b }}{% endmacro %}', '{{ m(0) }}'),
  ).toBe('0{1: 2}'));

test('the clock is the one that the host gives', () => {
  const now = "datetime.datetime.now(pytz.timezone('Asia/Tokyo'))";
  expect(rendered(`{{ ${now} }} {{ datetime.datetime.utcnow() }}`)).toBe(
    '2024-05-01 21:00:00.250000+09:00 2024-05-01 12:00:00.250000',
  );
});

test('JSON keeps its order and its digits', () => {
  const json = '{"b": [12345678901234567890, 1.0, 0.12345678901234567890123], "1": "\\u00e9\\"", "__proto__": null}';
  expect(toJson(fromJson(json))).toBe(json);
  expect(() => fromJson('{1: 2}')).toThrow('not valid JSON');
});

// Jinja2 takes these. Here they must at least never be misread.
test.each(['[1][0 if true if []]', "'\\N{DASH}'", "re.compile('(a)?(?(1)b)')"])('%s is refused', (source) =>
  expect(() => rendered(source)).toThrow(JinjaError),
);
