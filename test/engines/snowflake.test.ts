import { afterAll, beforeAll } from 'vitest';
import { describeContract } from '../contract/contract.js';
import { type SnowflakeStandIn, startSnowflake } from './support/snowflake/server.js';

let server: SnowflakeStandIn;

beforeAll(async () => {
  server = await startSnowflake();
});

afterAll(() => server?.stop());

describeContract({ dialect: 'snowflake', url: () => server.url() });
