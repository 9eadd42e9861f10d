import { unescape as percentDecoded } from 'node:querystring';
import type { Adapter } from '../database.js';
import { snowflake } from './dialect.js';

export const snowflakeAdapter: Adapter = {
  dialects: [snowflake],
  url: /^snowflake:/i,
  usage: 'snowflake://USER@ACCOUNT/DATABASE',
  schemaOf(url) {
    const schema = /^snowflake:\/\/[^/?]+\/[^/?]+\/([^/?#]+)/i.exec(url)?.[1];
    return schema && percentDecoded(schema);
  },
  open: async (url, options) => (await import('./driver.js')).openSnowflake(url, options),
  profile: async (output) => (await import('./profile.js')).snowflakeProfile(output),
};
