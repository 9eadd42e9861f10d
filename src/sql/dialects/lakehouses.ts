import type { Dialect } from '../dialect.js';
import { spark } from './spark.js';

/** Spark SQL over Delta or Iceberg tables, which can be replaced and deleted from. */
const can = { ...spark.can, createOrReplaceTable: true, deletes: true };

// A SQL warehouse takes none of Spark's own settings.
export const databricks: Dialect = {
  ...spark,
  name: 'databricks',
  can,
  clusterBy: (columns) => `CLUSTER BY (${columns})`,
  preamble: ['SET ANSI_MODE = true'],
};

export const databricksHive: Dialect = { ...databricks, name: 'databricks-hive', clusterBy: undefined };

export const iomete: Dialect = { ...spark, name: 'iomete', can };
