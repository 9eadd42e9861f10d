{{ config(store_failures=true) }}
select member_id,
  {{ dbt.concat(['full_name', "'/'", 'branch']) }} as joined,
  {{ dbt.split_part('email', "'@'", 2) }} as host,
  {{ dbt.split_part('email', "'.'", -1) }} as ending,
  {{ dbt.position("'@'", 'email') }} as at_sign,
  {{ dbt.right('full_name', 3) }} as tail,
  {{ dbt.length('full_name') }} as letters,
  {{ dbt.replace('branch', "'th'", "''") }} as shorter,
  {{ dbt.hash('email') }} as hashed,
  {{ dbt.safe_cast('member_id', dbt.type_string()) }} as id_text,
  {{ dbt.string_literal(dbt.escape_single_quotes("O'Hara")) }} as surname
from {{ ref('members') }}
