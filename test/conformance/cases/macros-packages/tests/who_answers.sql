{{ config(store_failures=true) }}
{% for name in ['first_choice', 'second_choice', 'last_choice'] %}
select '{{ name }}' as asked, '{{ checks[name]() }}' as answered union all
{% endfor %}
select 'unordered', '{{ adapter.dispatch("unordered", "house_style")() }}' union all
select 'no namespace', '{{ adapter.dispatch("first_choice")() }}' union all
select 'plain', '{{ plain_name() }}' union all
select 'qualified', '{{ checks.plain_name() }}' union all
select 'by the project name', '{{ factory.plain_name() }}' union all
select 'from the package', '{{ checks.calls_plain_name() }}'
