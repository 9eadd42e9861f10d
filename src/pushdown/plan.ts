import type { NamedType } from '../data/data-type.js';
import { RowgateError, TestError } from '../data/errors.js';
import { DatabaseError, isStatementError, relationColumns } from '../databases/database.js';
import { JinjaError } from '../jinja/jinja-error.js';
import { type Test, tablesReadBy } from '../rules/suite.js';
import { withMacroOf } from '../rules/test-errors.js';
import { readThresholds } from '../verdict/decide.js';
import { compileTest, type RenderedSql } from './compile/compile-test.js';
import type { CompiledTest } from './compile/compiled-test.js';
import { mayQuoteMasked } from './compile/ephemeral.js';
import { type Figure, figureOf } from './compile/result-rows.js';
import type { Compilation } from './compile/source-table.js';
import { TypeQuestion } from './compile/written-sql.js';
import { type SourceDatabase, shortMessage } from './source.js';
import { renderInSource, type TemplateRun } from './templates.js';

export interface PlannedTest extends CompiledTest {
  readonly figure: Figure;
}

/** The compiled tests, and the error of each test that can't run. */
export class Plan {
  readonly errors = new Map<Test, string>();
  /** The tests of which some SQL goes to the database as written, or names a masked table itself. */
  private readonly withWrittenSql = new Set<Test>();
  /** Of the errors, those that `--skip-unrunnable` skips. */
  readonly unrunnable = new Set<Test>();
  /** What the tests' macros logged. */
  readonly notices: string[] = [];
  private readonly planned: PlannedTest[] = [];

  constructor(
    private readonly source: SourceDatabase,
    readonly compilation: Compilation,
    private readonly runOf: (test: Test) => TemplateRun,
  ) {}

  get tests(): PlannedTest[] {
    return this.planned.filter(({ test }) => !this.errors.has(test));
  }

  /** @param check May refuse the test, by throwing a `RowgateError`. */
  async add(test: Test, check?: () => void): Promise<PlannedTest | undefined> {
    try {
      const planned = await this.compile(test);
      readThresholds(test);
      check?.();
      this.planned.push(planned);
      return this.planned.at(-1);
    } catch (error) {
      if (error instanceof JinjaError && error.needsMacro) this.unrunnable.add(test);
      const isOurs = error instanceof TestError || (error instanceof RowgateError && !(error instanceof DatabaseError));
      if (isOurs) this.errors.set(test, error.message);
      else this.refused(test, error);
      return undefined;
    }
  }

  /** Compiles the test again after each question about a type. */
  private async compile(test: Test): Promise<PlannedTest> {
    const { written } = this.compilation;
    const describe = (sql: string): Promise<readonly NamedType[]> => relationColumns(this.source, `(${sql})`);
    const rendered = await this.render(test);
    const usesBefore = written.uses;
    for (;;) {
      try {
        const compiled = await compileTest(test, this.planned.length, this.compilation, describe, rendered);
        return { ...compiled, figure: figureOf(compiled, this.compilation) };
      } catch (question) {
        if (!(question instanceof TypeQuestion)) throw question;
        if (!question.isTrial) this.withWrittenSql.add(test);
        await this.source.refuseUnlessReading(`SELECT ${question.operand}`);
        const columns = await describe(question.query).catch((error: unknown) => {
          if (!isStatementError(error)) throw error;
          if (question.isTrial) return undefined;
          throw new TestError(`${question.reason ?? ''} Given as written: ${this.refusal(test, error)}`.trim());
        });
        if (columns) written.answer(question, columns);
        else written.refuse(question);
      } finally {
        if (written.uses > usesBefore) this.withWrittenSql.add(test);
      }
    }
  }

  /** Records a failed statement as the test's error. Any other error is rethrown, and ends the run. */
  refused(test: Test, error: unknown): void {
    if (!isStatementError(error)) throw error;
    this.errors.set(test, withMacroOf(test, this.refusal(test, error)));
  }

  private refusal(test: Test, error: DatabaseError): string {
    const withheld = `${this.source.label} refused the test. Its reason is withheld, since it could quote a masked value.`;
    return this.readsMasked(test) ? withheld : shortMessage(error);
  }

  private async render(test: Test): Promise<RenderedSql | undefined> {
    const { shape, name } = test;
    if (shape.kind !== 'query' || shape.template === undefined) return undefined;
    const rendered = await renderInSource(shape.template, this.source, this.compilation, this.runOf(test));
    this.notices.push(...rendered.messages.map((message) => `${name}: ${message}`));
    if (rendered.namesMasked) this.withWrittenSql.add(test);
    return rendered;
  }

  private readsMasked(test: Test): boolean {
    if (this.withWrittenSql.has(test)) return this.compilation.maskedTables.length > 0;
    return tablesReadBy(test).some((name) => mayQuoteMasked(this.compilation.tableOf(name)));
  }
}
