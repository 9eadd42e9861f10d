{% test one_per(model, column_name, per=none) %}
{%- set key = [column_name] + ([per] if per is string else per or []) -%}
select {{ key | join(', ') }}, count(*) as n from {{ model }}
where {{ column_name }} is not null
group by {% for _ in key %}{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
having count(*) > 1 -- a comment on the last line
{% endtest %}
