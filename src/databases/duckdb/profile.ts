import { parse } from 'node:path';
import type { ProfileConnection, ProfileOutput } from '../profile.js';

export function duckdbProfile(output: ProfileOutput): ProfileConnection {
  const path = output.text('path') ?? ':memory:';
  // Such as `:memory:`, `md:shop` or `s3://…`. One letter before the colon is a drive.
  if (/^(?:\w{2,})?:/.test(path))
    output.refuse('path', "'path' must name a database file on this machine, in which dbt has built the models.");
  return {
    url: `duckdb:${output.path('path')}`,
    target: { path, database: output.text('database') ?? parse(path).name, schema: output.text('schema') ?? 'main' },
  };
}
