// Taxi trips: numbers, timestamps and dates.
import { below, defect, pick, spoiled, uniform } from '../random.js';

export const trips = {
  name: 'trips',
  columns: {
    id: 'bigint',
    vendor: 'integer',
    pickup: 'timestamp',
    dropoff: 'timestamp',
    trip_date: 'date',
    passengers: 'integer',
    distance: 'double',
    lat: 'double',
    lon: 'double',
    zone: 'integer',
    payment: 'varchar',
    fare: 'double',
    tip: 'double',
    tolls: 'double',
    total: 'double',
  },
  select: (rows) => `
    with base as (
      select
        i,
        timestamp '2025-01-01' + to_seconds(i * 30 + ${below(1, 20)}) as pickup,
        round(0.3 + ${uniform(2)} * 12, 2) as distance,
        round(3 + ${uniform(3)} * 60, 2) as fare,
        round(${uniform(4)} * 10, 2) as tip,
        (case when ${uniform(5)} < 0.1 then 6.94 else 0 end)::double as tolls
      from range(${rows}) numbers(i)
    )
    select
      i + 1 + (case when ${defect(20, 0.0005)} then 5000000 else 0 end) as id,
      ${spoiled(1, `1 + ${below(6, 2)}`, 9)} as vendor,
      pickup,
      pickup + to_seconds(
        case when ${defect(2)} then -60 when ${defect(3)} then 30000 else (distance * 200)::int + ${below(7, 600)} end
      ) as dropoff,
      pickup::date + (${defect(4)})::int as trip_date,
      case when ${defect(5)} then null when ${defect(6)} then 0 else 1 + ${below(8, 6)} end as passengers,
      ${spoiled(7, 'distance', '-distance')} as distance,
      ${spoiled(8, `40.5 + ${uniform(9)} * 0.4`, 0)} as lat,
      -74.2 + ${uniform(10)} * 0.5 as lon,
      1 + ${below(11, 265)} as "zone",
      ${pick(12, ['card', 'card', 'card', 'cash', 'dispute'])} as payment,
      fare,
      tip,
      tolls,
      round(fare + tip + tolls + (${defect(9)})::int, 2) as total
    from base`,
};
