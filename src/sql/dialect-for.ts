import type { Dialect, DialectName } from './dialect.js';
import { bigquery } from './dialects/bigquery.js';
import { duckdb } from './dialects/duckdb.js';
import { databricks, databricksHive, iomete } from './dialects/lakehouses.js';
import { postgres } from './dialects/postgres.js';
import { snowflake } from './dialects/snowflake.js';
import { spark } from './dialects/spark.js';

const DIALECTS: Readonly<Record<DialectName, Dialect>> = {
  duckdb,
  postgres,
  spark,
  snowflake,
  bigquery,
  databricks,
  'databricks-hive': databricksHive,
  iomete,
};

export function dialectFor(name: DialectName): Dialect {
  return DIALECTS[name];
}
