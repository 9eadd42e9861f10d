{% macro default__tidied(column) %}upper(replace({{ column }}, ' ', '-')){% endmacro %}

{% macro default__first_choice() %}{{ return('house_style') }}{% endmacro %}
{% macro default__second_choice() %}{{ return('house_style') }}{% endmacro %}
{% macro default__unordered() %}{{ return('house_style') }}{% endmacro %}

{# A package can't replace one of dbt's tests for the project. #}
{% macro default__test_accepted_values(model, column_name, values, quote=true) %}
select 1 as never where false
{% endmacro %}
