select * from {{ ref('readings') }} where level < 0
