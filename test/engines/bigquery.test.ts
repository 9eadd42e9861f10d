import { afterAll, beforeAll } from 'vitest';
import { describeContract } from '../contract/contract.js';
import { startBigQuery } from './support/bigquery/server.js';

let server: Awaited<ReturnType<typeof startBigQuery>>;
beforeAll(async () => {
  server = await startBigQuery();
});
afterAll(() => server?.stop());

describeContract({ dialect: 'bigquery', url: () => server.url, storesAll: true });
