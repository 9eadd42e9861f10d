{{ config(store_failures=true) }}
select '{{ plain_name() }}' as chosen, {{ var('heavy_from') }} as heavy_from
