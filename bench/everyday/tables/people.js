// Customers: mostly text, some of it beyond ASCII.
import { below, defect, pick, spoiled, uniform } from '../random.js';

export const SEGMENTS = ['retail', 'smb', 'enterprise', 'public'];
const GIVEN_NAMES = ['Ana', 'José', 'Chen', 'Dara', 'Zoë', 'Mary Ann', 'Tom', 'Li', 'Omar', 'Eva'];
const SURNAMES = ['Novak', 'Smith', 'Müller', 'Garcia', 'Lee', 'Brown', 'Khan', 'Rossi'];
const DOMAINS = ['example.com', 'mail.example.org', 'example.net'];
const STATUSES = ['active', 'Active', 'ACTIVE ', 'paused', 'closed'];
const MILLISECONDS_A_YEAR = 31_536_000_000;

export const people = {
  name: 'people',
  columns: {
    id: 'bigint',
    name: 'varchar',
    email: 'varchar',
    phone: 'varchar',
    country: 'varchar',
    zip: 'varchar',
    sku: 'varchar',
    segment: 'varchar',
    status: 'varchar',
    url: 'varchar',
    credit: 'decimal(12,2)',
    spent: 'decimal(12,2)',
    orders: 'integer',
    seen_at: 'timestamptz',
  },
  select: (rows) => `
    with base as (
      select i, ${pick(1, ['US', 'US', 'DE', 'CZ', 'FR'])} as country, ${pick(2, SEGMENTS)} as segment
      from range(${rows}) numbers(i)
    )
    select
      i + 1 as id,
      ${spoiled(1, "''", "' '")} || ${pick(3, GIVEN_NAMES)} || ' ' || ${pick(4, SURNAMES)} as name,
      ${spoiled(2, "'user'", "'User'")} || i || ${spoiled(3, "'@'", "'.'")} || ${pick(5, DOMAINS)} as email,
      '+1-' || (200 + ${below(6, 700)}) || '-' || ${spoiled(4, `1000000 + ${below(7, 8999999)}`, 12)} as phone,
      country,
      case
        when ${defect(5)} then '12'
        when country = 'CZ' then (100 + ${below(8, 800)}) || ' 00'
        else (10000 + ${below(8, 89999)})::varchar
      end as zip,
      ${spoiled(6, 'country', "'XX'")} || '-' || (100000 + ${below(9, 899999)}) as sku,
      segment,
      ${spoiled(7, pick(10, STATUSES), "'gone'")} as status,
      ${spoiled(8, "'https'", "'http'")} || '://shop.example.com/u/' || md5(i::varchar)[1:16] as url,
      case
        when ${defect(9)} then 99999
        when segment = 'retail' then ${uniform(11)} * 1000
        else ${uniform(11)} * 20000
      end as credit,
      ${uniform(12)} * 5000 as spent,
      ${spoiled(10, `10 + ${below(13, 40)}`, 1)} as orders,
      strftime(
        timestamp '2025-01-01' + to_milliseconds(${below(14, MILLISECONDS_A_YEAR)} - ${spoiled(11, 0, 40_000_000_000)}),
        '%Y-%m-%dT%H:%M:%S.%gZ'
      ) as seen_at
    from base`,
};
