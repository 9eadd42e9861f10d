-- Snowflake's functions that the translator lacks or mistranslates, by their documented meaning.

create type TIMESTAMPNTZ as timestamp;

-- A quotient of exact numbers is a decimal. Here it always has 12 places, and a double's digits.
create macro "/"(a, b) as case when b = 0 and a is not null then error('Division by zero')
  else cast_to_type(system.main."/"(a, b)::varchar, trunc(coalesce(a, b)) * 0::decimal(19, 12)) end;
create macro sf_mod(a, b) as case when b = 0 and a is not null then error('Division by zero') else a % b end;

create macro sf_current_database() as getvariable('database')::varchar;
create macro sf_current_schema() as getvariable('schema')::varchar;
create macro sf_current_warehouse() as getvariable('warehouse')::varchar;

create macro sf_collate(text, specification) as text;
create macro sf_regexp_like(text, pattern) as regexp_full_match(text, pattern),
  (text, pattern, parameters) as regexp_full_match(text, '(?' || replace(parameters, 'c', '') || ':' || pattern || ')');
create macro sf_regexp_replace(text, pattern, replacement) as regexp_replace(text, pattern, replacement, 'g');
create macro sf_initcap(text) as array_to_string([upper(word[1]) || lower(word[2:])
  for word in regexp_extract_all(text, '[^][\s!?@"^#$&~_,.:;+*%/|\\(){}<>-]+|(?s:.)|^$')], '');
create macro sf_nul(text) as replace(text, chr(57344), chr(0));

create macro sf_to_binary(text, format) as case when format = 'HEX' then unhex(text) else encode(text) end;
create macro sf_sha2(bytes, bits) as case when bits = 256 then sha256(bytes) else error('Only SHA-256') end;
create macro sf_try_to_decimal(text varchar, format, precision, scale) as
  case when (format, precision, scale) = ('TME', 38, 22) then try_cast(text as decimal(38, 22)) else error('Unknown format') end;
create macro sf_try_to_double(text varchar) as try_cast(text as double);

create macro sf_fraction(moment) as '.' || lpad((microsecond(moment) % 1000000)::varchar, 6, '0') || '000';
create macro sf_to_char
  (value date, format) as case format when 'YYYY-MM-DD' then value::varchar else error('Unknown format') end,
  (value time, format) as case format when 'HH24:MI:SS.FF9' then left(value::varchar, 8) || sf_fraction(value)
    else error('Unknown format') end,
  (value timestamp, format) as case format
    when 'YYYY-MM-DD HH24:MI:SS.FF9' then strftime(value, '%Y-%m-%d %H:%M:%S') || sf_fraction(value)
    else error('Unknown format') end,
  (value double, format) as case when regexp_full_match(format, 'FM0[.]0+ee')
    then regexp_replace(printf('%.' || (length(format) - 6) || 'e', value), 'e[+]?(-?)0?', 'e\1')
    else error('Unknown format') end;

-- A DATE stays one when days or more are added.
create macro sf_add_calendar(part, amount, moment) as
  cast_to_type(moment + ('1 ' || part)::interval * amount::bigint, moment);
create macro sf_add_clock(part, amount, moment) as
  moment + to_microseconds(amount::bigint * (epoch(('1 ' || part)::interval) * 1000000)::bigint);
create macro sf_datediff(part, earlier, later) as date_diff(part, earlier, later);
create macro sf_timestamp_ntz_from_parts(day date, clock time) as day + clock;
create macro sf_to_timestamp_tz(count, scale) as
  timezone('UTC', make_timestamp((count::hugeint * (10 ** (6 - scale))::bigint)::bigint));
-- DuckDB keeps no offset with an instant, so the first form gives what a cast to TIMESTAMP_NTZ would.
create macro sf_convert_timezone(target, instant) as timezone(target, instant::timestamptz),
  (source, target, clock) as timezone(target, timezone(source, clock::timestamp));

create macro sf_parse_json(text) as text::json::variant;
create macro sf_to_json(value variant) as case when value is not null then value::json::varchar end;
create macro sf_path_text(value, key) as value::json ->> key;
