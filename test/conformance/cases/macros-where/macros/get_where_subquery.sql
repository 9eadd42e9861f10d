{# Every generic test leaves out deleted rows, and `where` may say __last_N_days__. #}
{% macro get_where_subquery(relation) -%}
  {%- set where = config.get('where') or 'true' -%}
  {%- set recent = modules.re.search('__last_(\\d+)_days__', where) -%}
  {%- if recent -%}
    {%- set today = modules.datetime.datetime.strptime(var('as_of'), '%Y-%m-%d') -%}
    {%- set start = today - modules.datetime.timedelta(days=recent.group(1) | int) -%}
    {%- set where = where.replace(recent.group(0), "taken_on > cast('" ~ start.date() ~ "' as date)") -%}
  {%- endif -%}
  {%- do return('(select * from ' ~ relation ~ ' where not is_deleted and (' ~ where ~ ')) dbt_subquery') -%}
{%- endmacro %}

{% test below(model, column_name, top) %}
select * from {{ model }} where {{ column_name }} >= {{ top }}
{% endtest %}
