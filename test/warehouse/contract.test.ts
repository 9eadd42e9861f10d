import { describeContract } from '../contract/contract.js';
import { connected } from '../pushdown/support/source.js';

const url = process.env.ROWGATE_WAREHOUSE_URL;

describeContract({ dialect: await connected(url, (_, { name }) => name), url: () => url });
