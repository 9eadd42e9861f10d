import { afterAll, beforeEach, describe } from 'vitest';
import { CASE_NAMES, MACRO_CASE_NAMES } from '../pushdown/support/compare.js';
import { agreesWithStreaming } from '../pushdown/support/conformance-suite.js';
import { behavesAsASource } from '../pushdown/support/engine-suite.js';
import { givesEachRuleItsFigure } from '../pushdown/support/rules-suite.js';
import { dropScratchSchemas } from '../pushdown/support/source.js';
import { behavesAsAnAdapter } from './adapter.js';
import { keepsAHistory } from './history.js';
import { takesRowsFromOutside } from './writing.js';

export interface Engine {
  readonly dialect: string;
  /** A database in which the tests may create schemas. It is asked for only once they run. */
  url(): string;
  /** Parts that an engine leaves to another way into the same database. WHOLE_CONTRACT=1 runs them too. */
  readonly leaves?: readonly ('as a destination' | 'as a source' | 'conformance')[];
  /** The conformance projects to run. Default: all whose SQL the engine can read. */
  readonly projects?: readonly string[];
  /** Narrows a project's suite to fewer tests, for an engine that is slow, or a stand-in that lacks something. */
  choose?(suite: object): object;
  /** Why a test of the contract is left out here, by the start of its name. */
  readonly gaps?: Readonly<Record<string, string>>;
}

function projectsFor(dialect: string): string[] {
  return dialect === 'postgres' ? [...CASE_NAMES, ...MACRO_CASE_NAMES] : CASE_NAMES;
}

/** What must hold in every database. It writes only to scratch schemas, and drops them. */
export function describeContract(engine: Engine) {
  const { dialect, url, projects = projectsFor(dialect), choose, gaps = {}, leaves = [] } = engine;
  const part = (name, tests) => (process.env.WHOLE_CONTRACT || !leaves.includes(name)) && describe(name, tests);
  describe(`the contract in ${dialect}`, () => {
    beforeEach(({ task, skip }) => {
      const gap = Object.keys(gaps).find((start) => task.name.startsWith(start));
      if (gap) skip(gaps[gap]);
    });
    afterAll(() => dropScratchSchemas(url()));

    part('the adapter', () => behavesAsAnAdapter(dialect, url));
    part('as a destination', () => takesRowsFromOutside(dialect, url));
    part('as a source', () => {
      behavesAsASource(dialect, url);
      keepsAHistory(url);
    });
    part('conformance', () => {
      agreesWithStreaming(projects, url, choose);
      givesEachRuleItsFigure(url, choose);
    });
  });
}
