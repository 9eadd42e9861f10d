import { afterAll, beforeAll } from 'vitest';
import { CASE_NAMES } from '../pushdown/support/compare.js';
import { agreesWithStreaming } from '../pushdown/support/conformance-suite.js';
import { type SnowflakeStandIn, startSnowflake } from './support/snowflake/server.js';

let server: SnowflakeStandIn;

beforeAll(async () => {
  server = await startSnowflake();
});

afterAll(() => server?.stop());

agreesWithStreaming(CASE_NAMES, () => server.url());
