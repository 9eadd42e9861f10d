{% macro quoted_list(values) -%}
  {%- for value in values -%}
    '{{ value | replace("'", "''") }}'{{ ", " if not loop.last }}
  {%- endfor -%}
{%- endmacro %}

{% macro final_statuses() %}
  {% if not execute %}{{ return([]) }}{% endif %}
  {% set found = run_query("select status from " ~ ref('statuses') ~ " where is_final order by 1") %}
  {{ return(found.columns[0].values()) }}
{% endmacro %}

{% macro first_day(year, month=1) %}{{ return("cast('%04d-%02d-01' as date)" % (year, month)) }}{% endmacro %}

{% macro copies_allowed() %}{{ return(range(1, var('max_copies') + 1) | list) }}{% endmacro %}

{% macro factorial(n) %}{{ return(1 if n <= 1 else n * factorial(n - 1)) }}{% endmacro %}

{% macro failing(model) -%}
  select * from {{ model }} as t where not ({{ caller('t') }})
{%- endmacro %}

{% macro any_of() %}({{ varargs | join(' or ') }}){% endmacro %}

{# One row for each named value, as Python prints it. #}
{% macro shown() %}
  {% for label, value in kwargs | dictsort %}
    select '{{ label }}' as label, '<{{ value | string | replace("'", "''") }}>' as printed
    {% if not loop.last %}union all{% endif %}
  {% endfor %}
{% endmacro %}
