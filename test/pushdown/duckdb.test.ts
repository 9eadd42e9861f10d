import { join } from 'node:path';
import { describe } from 'vitest';
import { CASE_NAMES } from './support/compare.js';
import { agreesWithStreaming } from './support/conformance-suite.js';
import { behavesAsASource } from './support/engine-suite.js';
import { scratchFolder } from './support/source.js';

const folder = scratchFolder();

describe('DuckDB as a source', () => behavesAsASource('duckdb', () => `duckdb:${join(folder, 'source.duckdb')}`));

describe('in DuckDB', () => agreesWithStreaming(CASE_NAMES, () => `duckdb:${join(folder, 'conformance.duckdb')}`));
