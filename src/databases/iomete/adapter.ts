import type { SqlDialect } from '../../sql/dialect.js';
import type { Adapter } from '../database.js';
import { spark } from '../spark/dialect.js';

/** Spark SQL over Iceberg tables, which can be replaced and deleted from. */
const iomete: SqlDialect = {
  ...spark,
  name: 'iomete',
  can: { ...spark.can, createOrReplaceTable: true, deletes: true },
};

/** Nothing in its `sc://` URL tells IOMETE from plain Spark, so it has a scheme of its own. */
export const iometeAdapter: Adapter = {
  dialects: [iomete],
  url: /^iomete:/i,
  usage: 'iomete://HOST:443/;token=TOKEN',
  open: async (url, options) => (await import('../spark/driver.js')).openSparkUrl(url, options, iomete),
  profile: async (output) => (await import('./profile.js')).iometeProfile(output),
};
