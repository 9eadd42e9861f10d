// Card payments: UUIDs, money in several currencies, and instants with an offset.
import { below, defect, pick, spoiled, uniform } from '../random.js';

export const CURRENCIES = ['EUR', 'USD', 'GBP', 'JPY'];

export const payments = {
  name: 'payments',
  columns: {
    id: 'uuid',
    account: 'varchar',
    currency: 'varchar',
    amount: 'decimal(14,2)',
    rate: 'decimal(12,6)',
    amount_eur: 'decimal(14,2)',
    fee: 'decimal(10,2)',
    is_refund: 'boolean',
    booked_at: 'timestamptz',
    settled_on: 'date',
    card_end: 'varchar',
  },
  select: (rows) => `
    with base as (
      select
        i,
        ${uniform(1)} < 0.05 as is_refund,
        (1 + ${uniform(2)} * 4000)::decimal(14,2) as size,
        (0.5 + ${uniform(3)})::decimal(12,6) as rate,
        timestamp '2025-01-01' + to_milliseconds(${below(4, 31_000_000_000)}) as booked
      from range(${rows}) numbers(i)
    )
    select
      md5((${spoiled(1, 'i', 'i - 1')})::varchar)::uuid as id,
      ${pick(5, ['DE', 'FR', 'NL'])} || (10 + ${below(6, 89)}) || ${spoiled(2, `(1000000000000 + ${below(7, 8e12)})::varchar`, "'?'")} as account,
      ${spoiled(3, pick(8, CURRENCIES), "'eur'")} as currency,
      case when is_refund <> (${defect(4)}) then -size else size end as amount,
      rate,
      round(amount * rate, 2) + (${defect(5)})::int as amount_eur,
      case when ${uniform(9)} < 0.3 then null else ${spoiled(6, 'size * 0.012', 'size')} end as fee,
      is_refund,
      strftime(booked, '%Y-%m-%dT%H:%M:%S.%g+01:00') as booked_at,
      case when ${uniform(10)} < 0.1 then null else booked::date + ${spoiled(7, `1 + ${below(11, 3)}`, 40)}::int end as settled_on,
      lpad(${below(12, 10_000)}::varchar, ${spoiled(8, 4, 3)}::int, '0') as card_end
    from base`,
};
