import type { NamedType } from '../data/data-type.js';
import { RowgateError, TestError } from '../data/errors.js';
import { isStatementError, relationColumns } from '../databases/database.js';
import { hasMask } from '../rules/masking.js';
import { type Test, tablesReadBy } from '../rules/suite.js';
import { readThresholds } from '../verdict/decide.js';
import { compileTest } from './compile/compile-test.js';
import type { CompiledTest } from './compile/compiled-test.js';
import { type Figure, figureOf } from './compile/result-rows.js';
import type { Compilation } from './compile/source-table.js';
import { type SourceDatabase, shortMessage } from './source.js';

export interface PlannedTest extends CompiledTest {
  readonly figure: Figure;
}

/** The compiled tests, and the error of each test that can't run. */
export class Plan {
  readonly errors = new Map<Test, string>();
  private readonly planned: PlannedTest[] = [];

  constructor(
    private readonly source: SourceDatabase,
    readonly compilation: Compilation,
  ) {}

  get tests(): PlannedTest[] {
    return this.planned.filter(({ test }) => !this.errors.has(test));
  }

  /** @param check May refuse the test, by throwing a `RowgateError`. */
  async add(test: Test, check?: () => void): Promise<PlannedTest | undefined> {
    try {
      const describe = (sql: string): Promise<readonly NamedType[]> => relationColumns(this.source, `(${sql})`);
      const compiled = await compileTest(test, this.planned.length, this.compilation, describe);
      readThresholds(test);
      check?.();
      this.planned.push({ ...compiled, figure: figureOf(compiled, this.compilation) });
      return this.planned.at(-1);
    } catch (error) {
      if (error instanceof TestError || error instanceof RowgateError) this.errors.set(test, error.message);
      else this.refused(test, error);
      return undefined;
    }
  }

  /** Records a failed statement as the test's error. Any other error is rethrown, and ends the run. */
  refused(test: Test, error: unknown): void {
    if (!isStatementError(error)) throw error;
    const withheld = `${this.source.label} refused the test. Its reason is withheld, since it could quote a masked value.`;
    this.errors.set(test, this.readsMasked(test) ? withheld : shortMessage(error));
  }

  private readsMasked(test: Test): boolean {
    return tablesReadBy(test).some((name) => hasMask(this.compilation.tableOf(name).rules));
  }
}
