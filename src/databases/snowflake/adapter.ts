import type { Adapter } from '../database.js';
import { snowflake } from './dialect.js';

export const snowflakeAdapter: Adapter = {
  dialects: [snowflake],
  url: /^snowflake:/i,
  usage: 'snowflake://USER@ACCOUNT/DATABASE',
  open: async (url, options) => (await import('./driver.js')).openSnowflake(url, options),
  profile: async (output) => (await import('./profile.js')).snowflakeProfile(output),
};
