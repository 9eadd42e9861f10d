// A web server's log: paths, addresses and user agents.
import { below, pick, spoiled, uniform } from '../random.js';

const AGENTS = [
  'Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0 Safari/537.36',
  'Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) Mobile/15E148',
  'curl/8.5.0',
];

export const requests = {
  name: 'requests',
  columns: {
    id: 'bigint',
    served_at: 'timestamp',
    address: 'varchar',
    method: 'varchar',
    path: 'varchar',
    status: 'integer',
    size: 'bigint',
    seconds: 'double',
    agent: 'varchar',
  },
  select: (rows) => `
    select
      i as id,
      timestamp '2025-06-01' + to_microseconds(i * 86000 + ${below(1, 80_000)}) as served_at,
      concat_ws('.', ${spoiled(1, 10, 310)}, ${below(2, 256)}, ${below(3, 256)}, ${below(4, 256)}) as address,
      ${spoiled(2, pick(5, ['GET', 'GET', 'GET', 'POST', 'HEAD']), "'get'")} as method,
      ${spoiled(3, pick(6, ['/api/v2/items/', '/static/img/', '/café/menu/']), "'/../etc/'")} || ${below(7, 500_000)} as path,
      ${spoiled(4, `[200, 200, 200, 304, 404, 500][1 + ${below(8, 6)}]`, 0)} as status,
      case when method = 'HEAD' or status = 304 then ${spoiled(5, 0, 12)} else 1 + ${below(9, 900_000)} end as size,
      ${spoiled(6, `-ln(1 - ${uniform(10)}) / 20`, 61)} as seconds,
      ${spoiled(7, pick(11, AGENTS), "'BadBot/1.0'")} as agent
    from range(${rows}) numbers(i)`,
};
