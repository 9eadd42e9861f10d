// Readings of weather sensors: floats, many of them missing.
import { below, spoiled, uniform } from '../random.js';

export const readings = {
  name: 'readings',
  columns: {
    id: 'bigint',
    sensor: 'varchar',
    taken_at: 'timestamp',
    celsius: 'double',
    dew_point: 'double',
    humidity: 'integer',
    wind_east: 'double',
    wind_north: 'double',
    gust: 'double',
    firmware: 'varchar',
  },
  select: (rows) => `
    select
      i as id,
      'st-' || (1000 + i % 2000) as sensor,
      timestamp '2025-03-01' + to_seconds(i // 2000 * 600 + ${spoiled(1, 0, 17)}) as taken_at,
      round(${spoiled(2, `-10 + ${uniform(1)} * 45`, 850)}, 1) as celsius,
      case when ${uniform(2)} < 0.25 then null else round(celsius - ${spoiled(3, `${uniform(3)} * 9`, -4)}, 1) end as dew_point,
      case when ${uniform(4)} < 0.25 then null else ${spoiled(4, below(5, 101), 255)} end as humidity,
      round(${uniform(6)} * 24 - 12, 3) as wind_east,
      round(${uniform(7)} * 24 - 12, 3) as wind_north,
      ${spoiled(5, `17.5 + ${uniform(8)} * 9`, -1)} as gust,
      'v' || ${spoiled(6, `2 + ${below(9, 2)}`, 1)} || '.' || ${below(10, 14)} as firmware
    from range(${rows}) numbers(i)`,
};
