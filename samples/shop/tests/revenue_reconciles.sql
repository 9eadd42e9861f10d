-- The mart's totals against their source. The figure is the money that is off, and not the number of days.
{{ config(fail_calc='coalesce(sum(abs(diff)), 0)', warn_if='> 0', error_if='> 5') }}

with source_totals as (
    select ordered_on as day, sum(line_total) as total
    from {{ ref('orders') }}
    group by ordered_on
)

select
    coalesce(mart.day, source_totals.day) as day,
    coalesce(mart.revenue, 0) - coalesce(source_totals.total, 0) as diff
from {{ ref('daily_revenue') }} as mart
full join source_totals on source_totals.day = mart.day
where coalesce(mart.revenue, 0) <> coalesce(source_totals.total, 0)
