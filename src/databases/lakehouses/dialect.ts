import type { SqlDialect } from '../../sql/dialect.js';
import { spark } from '../spark/dialect.js';

/** Spark SQL over Delta or Iceberg tables, which can be replaced and deleted from. */
const can = { ...spark.can, createOrReplaceTable: true, deletes: true };

// A SQL warehouse takes none of Spark's own settings.
export const databricks: SqlDialect = {
  ...spark,
  name: 'databricks',
  can,
  clusterBy: (columns) => `CLUSTER BY (${columns})`,
  preamble: ['SET ANSI_MODE = true'],
};

export const databricksHive: SqlDialect = { ...databricks, name: 'databricks-hive', clusterBy: undefined };

export const iomete: SqlDialect = { ...spark, name: 'iomete', can };
