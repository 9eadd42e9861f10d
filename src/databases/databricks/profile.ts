import { type ProfileConnection, type ProfileOutput, queryString } from '../profile.js';
import { isHttpPath } from './url.js';

export function databricksProfile(output: ProfileOutput): ProfileConnection {
  const host = output.required('host').replace(/^https:\/\/|\/$/g, '');
  if (!/^[\w.-]+(?::\d+)?$/.test(host)) output.refuse('host', "'host' must be the workspace's host name.");
  const httpPath = output.required('http_path');
  const [path = '', query] = httpPath.replace(/^\/?/, '/').split('?');
  if (!isHttpPath(path))
    output.refuse('http_path', "'http_path' must be /sql/1.0/warehouses/ID, or /sql/protocolv1/o/WORKSPACE/ID.");
  const properties = output.nested('session_properties') as Record<string, unknown> | undefined;
  const catalog = output.text('catalog', 'database') ?? String(properties?.['databricks.catalog'] ?? 'hive_metastore');

  const token = output.text('token');
  const principal = token ? {} : { client_id: output.text('client_id'), client_secret: output.text('client_secret') };
  if (!token && !principal.client_secret && !process.env.DATABRICKS_TOKEN && !process.env.DATABRICKS_CLIENT_SECRET) {
    output.refuse(
      'auth_type',
      "rowgate can't sign in through a browser or Microsoft Entra. Give 'token', or 'client_id' and a Databricks 'client_secret', or set DATABRICKS_TOKEN.",
    );
  }
  const o = new URLSearchParams(query).get('o') ?? undefined;
  return {
    url: `databricks://${host}${path}${queryString({ catalog, o, token, ...principal })}`,
    target: { host, http_path: httpPath, catalog, database: catalog, schema: output.required('schema') },
  };
}
