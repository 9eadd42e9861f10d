{# By name: a placeholder counts as missing. #}
{% test not_null(model, column_name) %}
select * from {{ model }} where {{ column_name }} is null or cast({{ column_name }} as text) = 'n/a'
{% endtest %}

{# By dispatch, in dbt's namespace: case is ignored. #}
{% macro default__test_unique(model, column_name) %}
select lower(cast({{ column_name }} as text)) as folded, count(*) as n from {{ model }}
where {{ column_name }} is not null group by 1 having count(*) > 1
{% endmacro %}

{# Wraps the test that it replaces. #}
{% test relationships(model, column_name, to, field, placeholder=-1) %}
select * from ({{ dbt.default__test_relationships(model, column_name, to, field) }}) orphans where from_field <> {{ placeholder }}
{% endtest %}

{# Another adapter's version is never chosen. #}
{% macro snowflake__test_accepted_values(model, column_name, values, quote=true) %}
select 1 as never where false
{% endmacro %}

{% macro default__first_choice() %}{{ return('factory') }}{% endmacro %}

{# house_style has no search order, so the project comes before it. #}
{% macro default__unordered() %}{{ return('factory') }}{% endmacro %}

{% macro plain_name() %}{{ return('factory') }}{% endmacro %}

{% test heavy(model, column_name) %}
select * from {{ model }} where {{ column_name }} > 1000
{% endtest %}
