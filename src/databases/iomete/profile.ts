import type { ProfileConnection, ProfileOutput } from '../profile.js';
import { remoteUrl } from '../spark/profile.js';

/** dbt reaches IOMETE over Thrift, so the profile has the token and the catalog, but not the Spark Connect endpoint. */
export function iometeProfile(output: ProfileOutput): ProfileConnection {
  const [address, ...given] = remoteUrl(output, 'host')
    .replace(/^sc/, 'iomete')
    .split(/\/?;(?=.)/);
  const database = output.text('catalog', 'database') ?? 'spark_catalog';
  const token = given.some((parameter) => /^\w*token=/i.test(parameter)) ? undefined : output.text('token');
  const added = Object.entries({ catalog: database, token }).flatMap(([name, value]) =>
    value ? `${name}=${encodeURIComponent(value)}` : [],
  );
  return {
    url: `${address!.replace(/\/?;?$/, '')}/;${[...added, ...given].join(';')}`,
    target: { host: output.text('host'), user: output.text('user'), database, schema: output.required('schema') },
  };
}
