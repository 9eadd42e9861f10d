import type { Adapter } from '../database.js';
import { bigquery } from './dialect.js';

export const bigqueryAdapter: Adapter = {
  dialects: [bigquery],
  url: /^bigquery:/i,
  usage: 'bigquery://PROJECT/DATASET',
  schemaOf: (url) => /^bigquery:\/\/[^/?]+\/(\w+)/i.exec(url)?.[1],
  open: async (url, options) => (await import('./driver.js')).openBigQuery(url, options),
  profile: async (output) => (await import('./profile.js')).bigqueryProfile(output),
};
