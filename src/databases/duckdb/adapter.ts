import type { Adapter } from '../database.js';
import { duckdb } from './dialect.js';

export const duckdbAdapter: Adapter = {
  dialects: [duckdb],
  url: /^duckdb:/i,
  usage: 'duckdb:FILE',
  open: async (url, options) => (await import('./driver.js')).openDuckdbUrl(url, options),
  profile: async (output) => (await import('./profile.js')).duckdbProfile(output),
};
