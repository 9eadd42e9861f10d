import type { SqlDialect } from '../../sql/dialect.js';
import { applySettings, type ConnectOptions, type Database } from '../database.js';
import { spark } from '../spark/dialect.js';
import { parseSparkUrl, type SparkTarget } from '../spark/url.js';
import { databricks, databricksHive } from './dialect.js';
import { tokenSource } from './tokens.js';
import { type DatabricksTarget, parseDatabricksUrl } from './url.js';

/** The second is its name in a workspace without Unity Catalog. */
const HIVE_METASTORE = ['hive_metastore', 'spark_catalog'];

type Connection = Database & { dialect: SqlDialect };

/** The dialect depends on the catalog, which may be the workspace's default. */
export async function openDatabricks(url: string, options: ConnectOptions): Promise<Database> {
  const database = await open(url, options);
  try {
    const { catalog } = await database.catalog.current(database);
    if (HIVE_METASTORE.includes(catalog)) database.dialect = databricksHive;
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}

async function open(url: string, options: ConnectOptions): Promise<Connection> {
  if (/^sc:/i.test(url)) return openCluster(parseSparkUrl(url), options);
  const target = parseDatabricksUrl(url);
  if (target.cluster !== undefined) return openCluster(connectTarget(target, target.cluster), options);
  return (await import('./warehouse.js')).openWarehouse(target, options);
}

async function openCluster(target: SparkTarget, options: ConnectOptions): Promise<Connection> {
  const database = await (await import('../spark/driver.js')).openSpark(target, options, databricks);
  await applySettings(database, spark.preamble);
  return database;
}

function connectTarget(target: DatabricksTarget, cluster: string): SparkTarget {
  const { label, host, port, workspace, catalog, deadlineMs } = target;
  const headers = new Map([['x-databricks-cluster-id', cluster]]);
  // Where a host serves one workspace, its paths say 0.
  if (Number(workspace) > 0) headers.set('x-databricks-org-id', workspace!);
  return {
    label,
    address: `${host}:${port}`,
    tls: true,
    token: tokenSource(target),
    catalog,
    deadlineMs,
    user: 'rowgate',
    headers,
  };
}
