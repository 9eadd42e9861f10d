import type { Adapter } from '../database.js';
import { spark } from './dialect.js';

export const sparkAdapter: Adapter = {
  dialects: [spark],
  url: /^sc:/i,
  usage: 'sc://HOST:PORT',
  open: async (url, options) => (await import('./driver.js')).openSparkUrl(url, options, spark),
  profile: async (output) => (await import('./profile.js')).sparkProfile(output),
};
