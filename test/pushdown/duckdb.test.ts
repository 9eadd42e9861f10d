import { join } from 'node:path';
import { describeContract } from '../contract/contract.js';
import { keepsMacrosReading, keepsMaskedValuesFromMacros, runsMacros } from './support/macros-suite.js';
import { matchesPatternsAsStreaming } from './support/patterns-suite.js';
import { scratchFolder } from './support/source.js';

const file = join(scratchFolder(), 'source.duckdb');
const url = () => `duckdb:${file}`;

describeContract({ dialect: 'duckdb', url });
matchesPatternsAsStreaming(url);
runsMacros(url);
keepsMaskedValuesFromMacros(url);
keepsMacrosReading(
  url,
  [],
  [
    "select size from read_text('package.json')",
    "select name from 'package.json'",
    'select name from package.json',
    "select * from glob('*')",
    "select * from query('select 1')",
    'select * from guarded.twice(1)',
    'summarize select 1 as one',
  ],
  'create macro guarded.twice(n) as table select 2 * n as doubled',
);
