import type { FileLine } from '../../rules/file-line.js';
import { describeFileLine } from '../../rules/file-line.js';
import { auditSchema, type Test } from '../../rules/suite.js';
import type { Problems } from '../problems.js';
import type { Setting } from '../setting.js';

/** A test from a properties file or a SQL file. */
export interface WrittenTest {
  readonly test: Test;
  readonly place: FileLine;
  /** Equal for two tests that differ only in config. */
  readonly identity: string;
  /** Its item in `data_tests`. A singular test has none. */
  readonly entry?: Setting | undefined;
  /** Its `error_if`, its own or inherited, unless it is left to the default. */
  readonly errorIf: Setting | undefined;
  /** It belongs to an installed package, whose files `dbt deps` replaces. */
  readonly isInstalled: boolean;
}

export function checkConflicts(tests: readonly WrittenTest[], problems: Problems): void {
  const firsts = new Map<string, FileLine>();
  for (const { test, place, identity } of tests) {
    const earlier = (key: string): string | undefined => {
      const first = firsts.get(key);
      if (first === undefined) firsts.set(key, place);
      return first && describeFileLine(first);
    };
    const isStored = test.storeAs === 'table' || test.storeAs === 'view';
    const duplicate = earlier(`identity ${identity}`);
    const sameAlias = isStored ? earlier(`alias ${auditSchema(test, '')}\0${test.alias}`) : undefined;
    const sameName = earlier(`name ${test.name}`);
    if (duplicate) {
      problems.mistake(
        place,
        `the test ${test.name} is already defined at ${duplicate}. Give one of them a 'name' of its own.`,
      );
    } else if (sameAlias) {
      problems.mistake(
        place,
        `this test and the one at ${sameAlias} both store their failures as ${test.alias}. Give one another 'alias'.`,
      );
    } else if (sameName) {
      problems.notice(
        place,
        `this test and the one at ${sameName} are both called ${test.name}. Give one a 'name' to tell them apart.`,
      );
    }
  }
}
