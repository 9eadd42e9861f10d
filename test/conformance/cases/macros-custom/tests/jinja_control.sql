{{ config(store_failures=true) }}
{% set outer = 0 %}
{% set tally = namespace(sum=0) %}
{% set marks %}
  {%- for n in range(10) -%}
    {%- if n is odd %}{% continue %}{% elif n > 6 %}{% break %}{% endif -%}
    {%- set outer = n %}{% set tally.sum = tally.sum + n -%}
    {{ loop.index0 }}{{ loop.cycle('a', 'b', 'c') }}{{ loop.revindex }};
  {%- endfor -%}
{% endset %}
{% set nested %}{% for item in [1, [2, [3]]] recursive %}{{ loop(item) if item is iterable else loop.depth }}{% endfor %}{% endset %}
{% set verbatim %}{% raw %}{{ kept }}{% endraw %}{# dropped #}{% endset %}
{% set filtered %}{% filter upper %}loud{% endfilter %}{% endset %}
{% set day = modules.datetime.date(2024, 2, 28) + modules.datetime.timedelta(days=2) %}
{% do log('logged, and no more') %}
{{ shown(
  outer=outer, sum=tally.sum, marks=marks, nested=nested, verbatim=verbatim, filtered=filtered, factorial=factorial(21),
  day=day, weekday=day.weekday(), formatted=day.strftime('%d/%m/%Y'),
  parsed=modules.datetime.datetime.strptime('2024-03-01 05:06', '%Y-%m-%d %H:%M').isoformat()
) }}
