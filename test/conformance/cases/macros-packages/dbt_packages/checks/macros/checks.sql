{% test heavy(model, column_name, from_weight=none) %}
select * from {{ model }} where {{ column_name }} >= {{ from_weight or var('heavy_from', 80) }}
{% endtest %}

{% test tidy(model, column_name) %}
{{ return(adapter.dispatch('test_tidy', 'checks')(model, column_name)) }}
{% endtest %}

{% macro default__test_tidy(model, column_name) %}
{{ config(error_if='> 2') }}
select {{ column_name }} from {{ model }} where {{ column_name }} <> {{ adapter.dispatch('tidied', 'checks')(column_name) }}
{% endmacro %}

{% macro default__tidied(column) %}lower({{ column }}){% endmacro %}

{% macro default__first_choice() %}{{ return('checks') }}{% endmacro %}
{% macro default__second_choice() %}{{ return('checks') }}{% endmacro %}
{% macro default__last_choice() %}{{ return('checks') }}{% endmacro %}
{% macro bigquery__last_choice() %}{{ return('bigquery') }}{% endmacro %}
{% macro plain_name() %}{{ return('checks') }}{% endmacro %}

{% macro first_choice() %}{{ return(adapter.dispatch('first_choice', macro_namespace='checks')()) }}{% endmacro %}
{% macro second_choice() %}{{ return(adapter.dispatch('second_choice', macro_namespace='checks')()) }}{% endmacro %}
{% macro last_choice() %}{{ return(adapter.dispatch('last_choice', macro_namespace='checks')()) }}{% endmacro %}
{% macro calls_plain_name() %}{{ return(plain_name()) }}{% endmacro %}
