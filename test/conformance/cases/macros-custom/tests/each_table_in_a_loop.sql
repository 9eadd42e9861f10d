{{ config(store_failures=true) }}
{% for name in ['members', 'loans', 'statuses'] %}
select '{{ name }}' as name, count(*) as n from {{ ref(name) }} {{ 'union all' if not loop.last }}
{% endfor %}
