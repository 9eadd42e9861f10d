import { join } from 'node:path';
import { describe } from 'vitest';
import { CASE_NAMES } from './support/compare.js';
import { agreesWithStreaming } from './support/conformance-suite.js';
import { behavesAsASource } from './support/engine-suite.js';
import { matchesPatternsAsStreaming } from './support/patterns-suite.js';
import { givesEachRuleItsFigure } from './support/rules-suite.js';
import { scratchFolder } from './support/source.js';

const folder = scratchFolder();

describe('DuckDB as a source', () => behavesAsASource('duckdb', () => `duckdb:${join(folder, 'source.duckdb')}`));

describe('in DuckDB', () => {
  const url = () => `duckdb:${join(folder, 'conformance.duckdb')}`;
  agreesWithStreaming(CASE_NAMES, url);
  givesEachRuleItsFigure(url);
  matchesPatternsAsStreaming(url);
});
