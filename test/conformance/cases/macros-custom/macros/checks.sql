{% test positive(model, column_name, or_zero=false) %}
select * from {{ model }} where {{ column_name }} {{ '<' if or_zero else '<=' }} 0
{% endtest %}

{% test soft_cap(model, column_name, cap) %}
{{ config(severity='warn', tags=['soft']) }}
select * from {{ model }} where {{ column_name }} > {{ cap }}
{% endtest %}

{% test total_owed(model, limit_at=50) %}
{{ config(fail_calc='cast(coalesce(sum(owed), 0) as integer)', error_if='>' ~ limit_at, warn_if='>0') }}
select loan_id, floor(fee - coalesce(fee_paid, 0)) as owed from {{ model }} where fee > coalesce(fee_paid, 0)
{% endtest %}

{% test kept_blanks(model, column_name) %}
{{ config(store_failures=true, schema='blanks') }}
select {{ column_name }} as found from {{ model }} where {{ column_name }} <> trim({{ column_name }})
{% endtest %}

{% test retired(model) %}
{{ config(enabled=false) }}
select * from {{ model }}
{% endtest %}

{% macro test_lower_case(model) %}
{% set column = kwargs.get('column_name', kwargs.get('field')) %}
select {{ column }} from {{ model }} where {{ column }} <> lower({{ column }})
{% endmacro %}

{% test all_present(model, columns) %}
select * from {{ model }} where false
{% for column in columns if column != 'returned_on' %} or {{ column }} is null{% else %} or true{% endfor %}
{% endtest %}

{% test within(model, bounds) %}
{% set conditions = [] %}
{% for column, range in bounds.items() %}
  {% if 'min' in range %}{% do conditions.append(column ~ ' < ' ~ range.min) %}{% endif %}
  {% if range.max is defined %}{% do conditions.append('{} > {}'.format(column, range['max'])) %}{% endif %}
{% endfor %}
select loan_id from {{ model }} where {{ any_of(*conditions) }}
{% endtest %}

{% test ordered(model, earlier, later) %}
{% call(row) failing(model) %}{{ row }}.{{ earlier }} <= {{ row }}.{{ later }}{% endcall %}
{% endtest %}

{% test known_to(model, column_name, parent, key) %}
select child.{{ column_name }} from {{ model }} child
where child.{{ column_name }} is not null
  and not exists (select 1 from {{ parent }} p where p.{{ key }} = child.{{ column_name }})
{% endtest %}

{% test fee_within_status(model) %}
select l.loan_id, l.fee, s.max_fee from {{ model }} l join {{ ref('statuses') }} s on s.status = l.status
where l.fee > s.max_fee
{% endtest %}

{% test settled(model, column_name) %}
-- depends_on: {{ ref('statuses') }}
select * from {{ model }} where {{ column_name }} not in ({{ quoted_list(final_statuses()) }})
{% endtest %}

{% test near_mean(model, column_name, spread) %}
{% set query %}select floor(avg({{ column_name }})) as mean, count(*) as n from {{ model }} m{% endset %}
{% set mean = run_query(query).rows[0]['mean'] | int if execute else 0 %}
select * from {{ model }} where abs({{ column_name }} - {{ mean }}) > {{ spread }}
{% endtest %}

{% test no_nulls(model, but=[]) %}
{% for column in adapter.get_columns_in_relation(model) if column.name not in but %}
select '{{ column.name }}' as column_name, count(*) as nulls from {{ model }} where {{ column.quoted }} is null having count(*) > 0
{{ 'union all' if not loop.last }}
{% else %}
select 1 as never where false
{% endfor %}
{% endtest %}

{% test numbers_not_negative(model) %}
{% set numbers = [] %}
{% for column in adapter.get_columns_in_relation(model) %}
  {% if column.is_number() %}{% do numbers.append(adapter.quote(column.name) ~ ' < 0') %}{% endif %}
{% endfor %}
select * from {{ model }} where {{ numbers | join(' or ') or 'false' }}
{% endtest %}

{% test named_like(model, pattern) %}
select '{{ model.identifier }}' as table_name where {{ 'false' if modules.re.fullmatch(pattern, model.name) else 'true' }}
{% endtest %}

{% test refuses_at_run_time(model) %}
{% if execute %}{{ exceptions.raise_compiler_error('No rule for ' ~ model.name) }}{% endif %}
select * from {{ model }}
{% endtest %}

{% test asks_for_nothing(model) %}
{% if execute %}{% do run_query('select no_such_column from ' ~ model) %}{% endif %}
select * from {{ model }} where false
{% endtest %}
