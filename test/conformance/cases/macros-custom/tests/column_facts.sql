{{ config(store_failures=true) }}
{% set columns = adapter.get_columns_in_relation(ref('loans')) | rejectattr('name', 'equalto', 'row_key') | list %}
{% for column in columns %}
select {{ loop.index }} as place, '{{ column.column }}' as name,
  '{{ column.is_string() }} {{ column.is_integer() }} {{ column.is_float() }}' as kinds
{{ 'union all' if not loop.last }}
{% endfor %}
