select * from {{ ref('parts') }} where weight < {{ var('light_below') }}
