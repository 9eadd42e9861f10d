import type { Adapter } from '../database.js';
import { databricks, databricksHive } from './dialect.js';

export const databricksAdapter: Adapter = {
  dialects: [databricks, databricksHive],
  // Databricks Connect's own URL names a cluster, or a serverless session.
  url: /^databricks:|^sc:.*;x-databricks-[\w-]+=/is,
  usage: 'databricks://HOST/HTTP_PATH',
  open: async (url, options) => (await import('./driver.js')).openDatabricks(url, options),
  profile: async (output) => (await import('./profile.js')).databricksProfile(output),
};
