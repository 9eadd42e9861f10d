import { afterAll, beforeAll } from 'vitest';
import { CASE_NAMES } from '../pushdown/support/compare.js';
import { agreesWithStreaming } from '../pushdown/support/conformance-suite.js';
import { type SnowflakeStandIn, startSnowflake } from './support/snowflake/server.js';

let server: SnowflakeStandIn;

beforeAll(async () => {
  server = await startSnowflake();
});

afterAll(() => server?.stop());

/** Their macros compare a column's or a table's name with small letters, where Snowflake gives capitals. */
const BY_LETTER_CASE =
  /^(?:column_facts|query_results|near_mean_loans|named_like_members__a_z_s|no_nulls_members_email)/;

const portable = (suite) => ({ ...suite, tests: suite.tests.filter(({ name }) => !BY_LETTER_CASE.test(name)) });

agreesWithStreaming(CASE_NAMES, () => server.url(), portable);
