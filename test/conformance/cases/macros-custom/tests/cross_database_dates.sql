{{ config(store_failures=true) }}
select loan_id,
  cast({{ dbt.dateadd('month', 1, 'lent_at') }} as date) as month_on,
  cast({{ dbt.date_trunc('quarter', 'lent_at') }} as date) as quarter_start,
  {{ dbt.last_day('due_on', 'month') }} as month_end,
  {% for part in ['year', 'month', 'day', 'hour'] %}
  cast({{ dbt.datediff('lent_at', 'returned_on', part) }} as {{ dbt.type_int() }}) as {{ part }}s,
  {% endfor %}
  case when lent_at < {{ dbt.current_timestamp() }} then 'past' end as tense
from {{ ref('loans') }}
