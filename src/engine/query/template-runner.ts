import { TestError } from '../../data/errors.js';
import type { QueryResult } from '../../databases/database.js';
import { duckdb } from '../../databases/duckdb/dialect.js';
import { columnInfo } from '../../jinja/dbt/column.js';
import {
  type RenderedTemplate,
  renderTemplate,
  renderWithoutData,
  type TemplateDatabase,
  type TemplateEngine,
  WITHHELD_REFUSAL,
} from '../../jinja/dbt/render-template.js';
import { JinjaError } from '../../jinja/jinja-error.js';
import type { GraphNode } from '../../rules/graph.js';
import type { QueryPart, QueryShape } from '../../rules/shape.js';
import { type Test, tablesReadBy } from '../../rules/suite.js';
import type { Template } from '../../rules/template.js';
import { withMacroOf } from '../../rules/test-errors.js';
import type { RunSettings } from '../state/settings.js';
import type { NeededColumns } from './needed-columns.js';
import type { QueryEngine } from './query-engine.js';
import { translateWarehouseCalls } from './warehouse-calls.js';

type TestResult = QueryResult & { readonly rendered?: Test };

/** What runs a run's SQL tests: the query engine, or else a `TemplateRunner` around it. */
export interface QueryRunner {
  neededColumns(test: Test): Promise<NeededColumns>;
  run(test: Test, masked: boolean): Promise<TestResult>;
}

/** Runs the tests that have a template in the query engine, once it has rendered them. Others pass through. */
export class TemplateRunner implements QueryRunner {
  /** Those that asked nothing. The SQL that chose the columns must be the SQL that runs. */
  private readonly rendered = new Map<Test, RenderedTemplate>();

  constructor(
    private readonly engine: QueryEngine,
    private readonly settings: RunSettings,
    private readonly notices: Set<string>,
  ) {}

  async neededColumns(test: Test): Promise<NeededColumns> {
    const template = templateOf(test);
    if (template === undefined) return this.engine.neededColumns(test);
    const each = (choice: Set<string> | 'all'): NeededColumns =>
      new Map(tablesReadBy(test).map((name) => [name, choice]));
    try {
      const rendered = renderWithoutData(template, filesEngine(test, this.settings));
      if (rendered === undefined) return each('all');
      this.rendered.set(test, rendered);
      return await this.engine.neededColumns(withParts(test, rendered.parts, this.settings));
    } catch (error) {
      // It comes again when the test runs.
      if (error instanceof TestError) return each(new Set());
      throw error;
    }
  }

  async run(test: Test, masked: boolean): Promise<TestResult> {
    const template = templateOf(test);
    if (template === undefined) return this.engine.run(test, masked);
    const { parts, messages, isSecret } =
      this.rendered.get(test) ??
      (await renderTemplate(template, filesEngine(test, this.settings), this.databaseFor(test, template, masked)));
    for (const message of messages) this.notices.add(`${test.name}: ${message}`);
    const rendered = withParts(test, parts, this.settings);
    try {
      return { ...(await this.engine.run(rendered, masked)), rendered };
    } catch (error) {
      if (!(error instanceof TestError)) throw error;
      if (isSecret) throw new TestError(withMacroOf(test, WITHHELD_REFUSAL));
      error.message = withMacroOf(test, error.message);
      throw error;
    }
  }

  private databaseFor(test: Test, { project }: Template, isMasked: boolean): TemplateDatabase {
    return {
      isMasked,
      columnsAt: async ({ schema, name }, table) => {
        if (table !== undefined) return this.engine.columnsOf(table).map(columnInfo);
        // The target's schema holds what the project builds. To call any other table absent could pass a test falsely.
        const isNamed = (node: GraphNode): boolean => (node.relation ?? node).name.toLowerCase() === name.toLowerCase();
        if (schema === project.target.schema && !project.nodes().some(isNamed)) return [];
        const remedy = 'Name it with ref() or source(), or run this test with --source.';
        throw new JinjaError(`on files, there is no telling what ${schema}.${name} is. ${remedy}`, true);
      },
      // Under a limit, a query keeps its own order.
      query: (parts) =>
        this.engine.run(withParts({ ...test, limit: Number.POSITIVE_INFINITY }, parts, this.settings), isMasked),
    };
  }
}

export function filesEngine(test: Test, { identity, wantsInvalidRows, storeFor }: RunSettings): TemplateEngine {
  return {
    dialect: duckdb,
    onFiles: true,
    startedAt: identity.startedAt,
    invocationId: identity.processingId,
    keepsRows: wantsInvalidRows || storeFor?.(test) !== undefined,
  };
}

function templateOf({ shape }: Test): Template | undefined {
  return shape.kind === 'query' ? shape.template : undefined;
}

function withParts(test: Test, rendered: readonly QueryPart[], { clock }: RunSettings): Test {
  const parts = translateWarehouseCalls(rendered, clock);
  return { ...test, shape: { ...(test.shape as QueryShape), parts, template: undefined } };
}
