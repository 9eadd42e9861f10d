import type { Adapter } from '../database.js';
import { postgres } from './dialect.js';

export const postgresAdapter: Adapter = {
  dialects: [postgres],
  // A `password=` after the URL would become part of the database's name, and the server's error would show it.
  url: /^postgres(?:ql)?:\/\/(?!.*\s\w*password\s*=)/is,
  usage: 'postgres://USER@HOST/DATABASE',
  open: async (url, options) => (await import('./driver.js')).openPostgres(url, options),
  profile: async (output) => (await import('./profile.js')).postgresProfile(output),
};
