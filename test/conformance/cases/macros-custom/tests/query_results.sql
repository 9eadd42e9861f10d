{{ config(store_failures=true) }}
{% set query %}select status, is_final, max_fee from {{ ref('statuses') }} order by status{% endset %}
{% set facts %}select loan_id, due_on, lent_at, returned_on from {{ ref('loans') }} where loan_id = 3{% endset %}
{% call statement('longest', fetch_result=true) %}select max(copies) from {{ ref('loans') }}{% endcall %}
{% if execute %}
  {% set table = run_query(query) %}
  {% set loan = run_query(facts)[0] %}
  {% set second = run_query("select count(*) from " ~ ref('loans') ~ " where status = '" ~ table[0][0] ~ "'") %}
  {{ shown(
    names=table.column_names, size=table | length, first=table.rows[0][0], by_name=table.columns['status'].values(),
    flags=table | map(attribute='is_final') | list, fee=table[2].max_fee + 1, row=table.rows[1].values() | first,
    id=loan.loan_id + 1, day=loan['due_on'], year=loan.due_on.year, moment=loan.lent_at, absent=loan.returned_on,
    dependent=second[0][0], longest=load_result('longest')['data'][0][0]
  ) }}
{% endif %}
