import type { SqlDialect } from '../../sql/dialect.js';
import { spark } from '../spark/dialect.js';

/** Spark SQL over Delta tables in Unity Catalog. */
export const databricks: SqlDialect = {
  ...spark,
  name: 'databricks',
  can: { ...spark.can, createOrReplaceTable: true, deletes: true, statementBytes: 16 * 2 ** 20 },
  clusterBy: (columns) => `CLUSTER BY (${columns})`,
  // Without it, Delta refuses a column's name that has a space, a comma or a bracket.
  storedTableClause: "TBLPROPERTIES ('delta.columnMapping.mode' = 'name')",
  // A SQL warehouse takes none of Spark's own settings.
  preamble: ['SET ANSI_MODE = true'],
};

export const databricksHive: SqlDialect = { ...databricks, name: 'databricks-hive', clusterBy: undefined };
