import { join } from 'node:path';
import { describeContract } from '../contract/contract.js';
import { matchesPatternsAsStreaming } from './support/patterns-suite.js';
import { scratchFolder } from './support/source.js';

const file = join(scratchFolder(), 'source.duckdb');
const url = () => `duckdb:${file}`;

describeContract({ dialect: 'duckdb', url });
matchesPatternsAsStreaming(url);
