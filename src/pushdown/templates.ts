import { TestError } from '../data/errors.js';
import type { RunIdentity } from '../data/invalid-row.js';
import { isStatementError, type QueryResult } from '../databases/database.js';
import type { RenderedTemplate, TemplateEngine } from '../jinja/dbt/render-template.js';
import { renderTemplate, renderWithoutData, WITHHELD_REFUSAL } from '../jinja/dbt/render-template.js';
import type { QueryPart } from '../rules/shape.js';
import type { EphemeralModel } from '../rules/suite.js';
import type { Template } from '../rules/template.js';
import { refuseUnlessReading } from '../sql/only-reads.js';
import { withCommonTables } from '../sql/render-query.js';
import { nameIn, sqlTokens } from '../sql/sql-tokens.js';
import type { RenderedSql } from './compile/compile-test.js';
import { mayQuoteMasked } from './compile/ephemeral.js';
import type { Compilation } from './compile/source-table.js';
import { type SourceDatabase, shortMessage } from './source.js';

// Renders the users' templates for a database. Whatever SQL they give is checked to only read, before it is sent.

/** The run that a template is rendered for. */
export interface TemplateRun extends Pick<RunIdentity, 'startedAt' | 'processingId'> {
  /** The connection's catalog. */
  readonly catalog: string | undefined;
  /** The result rows are stored or exported. */
  readonly keepsRows: boolean;
}

/** For a script, which can ask the database nothing. Throws a `TestError` if the template does. */
export function renderForScript(template: Template, compilation: Compilation, run: TemplateRun): RenderedSql {
  const rendered = renderWithoutData(template, engineOf(compilation, run));
  if (rendered === undefined)
    throw new TestError("This test's macros ask the database about its tables. Run it with --source.");
  refuseUnlessReading(usersSql(rendered.parts), compilation.dialect, rendered.isOwn);
  return { ...rendered, namesMasked: namesMaskedTable(rendered.parts, compilation) };
}

export async function renderInSource(
  template: Template,
  source: SourceDatabase,
  compilation: Compilation,
  run: TemplateRun,
): Promise<RenderedTemplate & RenderedSql> {
  const { tableOf } = compilation;
  const refersToMasked = template.tables.some((name) => mayQuoteMasked(tableOf(name)));
  let namesMasked = false;
  const asTestError = (error: unknown): never => {
    if (!isStatementError(error)) throw error;
    throw new TestError(
      refersToMasked || namesMasked ? WITHHELD_REFUSAL : `the database refused a query: ${shortMessage(error)}`,
    );
  };
  const query = async (parts: readonly QueryPart[]): Promise<QueryResult> => {
    await source.refuseUnlessReading(usersSql(parts));
    namesMasked ||= namesMaskedTable(parts, compilation);
    const read = parts.flatMap((part) => (typeof part === 'object' && 'table' in part ? tableOf(part.table) : []));
    const sql = withCommonTables(
      usersSql(parts, (name) => tableOf(name).sql),
      read,
    );
    const { columns, rows } = await source.query(sql).catch(asTestError);
    async function* chunks(): typeof rows {
      try {
        yield* rows;
      } catch (error) {
        asTestError(error);
      }
    }
    return { columns, rows: chunks() };
  };
  const rendered = await renderTemplate(template, engineOf(compilation, run), {
    get isMasked() {
      return refersToMasked || namesMasked;
    },
    query,
    async columnsAt({ database: catalog = run.catalog!, schema = '', name }, table) {
      const known = table !== undefined && template.tables.includes(table) ? tableOf(table) : undefined;
      // An ephemeral model is in no catalog.
      if (known?.commonTables)
        return known.scope.columns.map((column) => ({ ...column, sqlType: source.dialect.typeName(column.type) }));
      // A name that a macro made up is not yet spelt as the catalog has it.
      const stored = (part: string): string =>
        source.dialect.storedName(part, known !== undefined || part === run.catalog);
      const path = { catalog: stored(catalog), schema: stored(schema), name: stored(name) };
      return source.catalog.describeTable(source, path).catch(asTestError);
    },
  });
  await source.refuseUnlessReading(usersSql(rendered.parts), rendered.isOwn);
  return { ...rendered, namesMasked: namesMasked || namesMaskedTable(rendered.parts, compilation) };
}

/** It goes by the name alone, wherever a table could stand. */
function namesMaskedTable(parts: readonly QueryPart[], { maskedTables, dialect }: Compilation): boolean {
  if (maskedTables.length === 0) return false;
  const names = maskedTables.map((table) => (table.relation ?? table).name.toLowerCase());
  const tokens = sqlTokens(usersSql(parts), dialect).filter(({ kind }) => kind !== 'space');
  return tokens.some(
    (token, at) =>
      names.includes(nameIn(token)?.toLowerCase().split('.').at(-1) ?? '') &&
      /^(?:from|join|table|only|[.,(])$/i.test(tokens[at - 1]?.text ?? '') &&
      tokens[at + 1]?.text !== '.',
  );
}

/**
 * Stands in for an ephemeral model's SQL when its Jinja can't be rendered. What dbt compiled comes second, since the
 * manifest does not say with which variables that was.
 */
export function compiledInstead(
  name: string,
  { compiled }: EphemeralModel,
  error: unknown,
  dialect: Compilation['dialect'],
): QueryPart[] {
  if (!(error instanceof TestError)) throw error;
  if (compiled === undefined) throw new TestError(`The ephemeral model ${name} can't be inlined. ${error.message}`);
  refuseUnlessReading(compiled, dialect);
  return [compiled];
}

function engineOf({ dialect, tableOf }: Compilation, run: TemplateRun): TemplateEngine {
  return {
    dialect,
    onFiles: false,
    startedAt: run.startedAt,
    invocationId: run.processingId,
    keepsRows: run.keepsRows,
    database: run.catalog,
    pathOf(table) {
      const { catalog, schema, name } = tableOf(table).path;
      return { database: catalog, schema, name };
    },
  };
}

/** A template's parts are only text and tables. */
function usersSql(parts: readonly QueryPart[], sqlOf = (_table: string): string => 'rowgate_table'): string {
  return parts.map((part) => (typeof part === 'object' && 'table' in part ? sqlOf(part.table) : part)).join('');
}
