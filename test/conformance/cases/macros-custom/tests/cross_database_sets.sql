{{ config(store_failures=true) }}
with borrowers as (
  select member_id from {{ ref('loans') }} {{ dbt.intersect() }} select member_id from {{ ref('members') }}
  {{ dbt.except() }} select 3
)
select member_id, {{ dbt.listagg('status', "'+'", 'order by loan_id') }} as statuses,
  case when {{ dbt.bool_or('fee > 5') }} then 'yes' else 'no' end as was_fined, {{ dbt.any_value('member_id') }} as again
from {{ ref('loans') }} where member_id in (select member_id from borrowers) group by member_id
