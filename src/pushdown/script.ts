import { randomUUID } from 'node:crypto';
import { looseName } from '../data/column-names.js';
import { levelOf } from '../data/element-path.js';
import { TestError } from '../data/errors.js';
import { exportTableName } from '../data/invalid-row.js';
import { relationDefinition } from '../export/database/connection.js';
import { ExportLayout } from '../export/database/export-layout.js';
import { createExportTable } from '../export/database/export-table.js';
import { deleteRows, type PruneOptions, prunedRows, rewriteWithout } from '../export/database/prune.js';
import { hasMask } from '../rules/masking.js';
import type { EphemeralModel, Suite, Test } from '../rules/suite.js';
import type { SqlDialect } from '../sql/dialect.js';
import { TABLE_ALIAS } from '../sql/operand.js';
import { qualify, qualifySchema, type SchemaPath, storedPlace } from '../sql/qualify.js';
import { renderAsText } from '../sql/render-value.js';
import { notEmptyTest } from './compile/built-in-tests.js';
import { compileTest } from './compile/compile-test.js';
import type { CompiledTest } from './compile/compiled-test.js';
import { circularModel, type Inlined, inlineModel, rulesOf } from './compile/ephemeral.js';
import { insertInvalidRows, type RunIdentitySql, recordRows, wholeTableRows } from './compile/invalid-rows.js';
import { storedRows } from './compile/result-rows.js';
import {
  type Compilation,
  pathOf,
  type SourceTable,
  storedColumns,
  storedPathOf,
  withAttributes,
} from './compile/source-table.js';
import { scansOf } from './compile/table-scan.js';
import { checkJudgeable, type Uncompiled, verdictQuery } from './compile/verdict-query.js';
import { WrittenSql } from './compile/written-sql.js';
import { isSkipped, type SqlSettings, storeTargetOf } from './settings.js';
import { compiledInstead, renderForScript, type TemplateRun } from './templates.js';

export interface ScriptOptions extends SqlSettings, Pick<PruneOptions, 'strategy' | 'keep'> {
  readonly dialect: SqlDialect;
  readonly catalog: string | undefined;
  readonly exportName: string;
}

export interface Script {
  readonly statements: readonly string[];
  /** The script reports these as `error`. */
  readonly broken: readonly Uncompiled[];
}

/** Statements that store failures, add to the export table, and end with each test's verdict. */
export async function compileScript(suite: Suite, tests: readonly Test[], options: ScriptOptions): Promise<Script> {
  const { dialect } = options;
  const place = storedPlace(options, dialect, suite.quoting);
  const { catalog } = place;
  const run = { startedAt: new Date(options.clock.now), processingId: randomUUID(), catalog, keepsRows: true };
  const compilation = compilationWithoutCatalog(suite, place, options, run);
  const tested = [...new Set(tests.flatMap(({ table }) => table ?? []))];
  const builtIn = tested.flatMap((name) => {
    try {
      return notEmptyTest(compilation.tableOf(name)) ?? [];
    } catch (error) {
      // The table's own tests report it.
      if (error instanceof TestError) return [];
      throw error;
    }
  });
  const compiled: CompiledTest[] = [];
  const broken: Uncompiled[] = [];
  for (const [number, test] of [...tests.filter((each) => !isSkipped(each, options)), ...builtIn].entries()) {
    try {
      const template = test.shape.kind === 'query' ? test.shape.template : undefined;
      const rendered = template && renderForScript(template, compilation, run);
      const one = await compileTest(test, number, compilation, undefined, rendered);
      checkJudgeable(one, compilation);
      compiled.push(one);
    } catch (error) {
      if (!(error instanceof TestError)) throw error;
      broken.push({ test, message: error.message });
    }
  }

  const name = dialect.storedName(exportTableName(options.exportName));
  const table = { place, name, layout: new ExportLayout([], name, dialect) };
  const rules = compiled.map(({ test }) => test.name);
  const pruned = prunedRows(table, { ...options, configurationId: suite.name, tables: tested, rules }, dialect);
  const pruning = !pruned
    ? []
    : dialect.can.deletes
      ? [deleteRows(table, pruned, dialect)]
      : rewriteWithout(table, pruned, dialect);
  const sources = [
    ...scansOf(compiled, dialect).flatMap((scan) => (scan.recordTests.length > 0 ? recordRows(scan) : [])),
    ...compiled.flatMap((test) => (test.scan?.records ? [] : wholeTableRows(test, compilation))),
  ];
  const insert =
    sources.length > 0 ? [insertInvalidRows(table, sources, identityOf(suite, compilation), compilation)] : [];

  const creating = [createExportTable(place, name, dialect), ...storeStatements(compiled, place, options, compilation)];
  const writing = [...pruning, ...insert];
  const verdicts = verdictQuery(compiled, broken, options.warnError, compilation);
  const statements = {
    all: [dialect.begin, ...creating, ...writing, verdicts, 'COMMIT'],
    rows: [...creating, dialect.begin, ...writing, 'COMMIT', verdicts],
    none: [...creating, ...writing, verdicts],
  }[dialect.can.transactions];
  return { statements: [...dialect.preamble, ...statements], broken };
}

/** With no catalog to ask, tables are as the rules declare them, and may have other columns too. */
function compilationWithoutCatalog(
  suite: Suite,
  home: SchemaPath,
  options: ScriptOptions,
  run: TemplateRun,
): Compilation {
  const { dialect, clock, maskKey } = options;
  const target = { dialect, timezone: clock.timezone, withoutCatalog: true, quoting: suite.quoting ?? {} };
  const written = new WrittenSql(target);
  const tables = new Map<string, SourceTable>();
  const inlining = new Set<string>();
  const inline = (name: string, model: EphemeralModel): Inlined => {
    if (inlining.has(name)) throw circularModel(name);
    inlining.add(name);
    try {
      if (model.error !== undefined) throw new TestError(model.error);
      for (const upstream of model.template.tables) tableOf(upstream, model);
      return inlineModel(name, renderForScript(model.template, compilation, run).parts, tableOf, dialect);
    } catch (error) {
      return inlineModel(name, compiledInstead(name, model, error, dialect), tableOf, dialect);
    } finally {
      inlining.delete(name);
    }
  };
  const mayBeColumn = columnMentions(suite, options.attributes);
  const declare = (name: string, reader: EphemeralModel | undefined): SourceTable => {
    const rules = rulesOf(suite, name, reader);
    const model = suite.ephemeralModel?.(name);
    const path = pathOf(rules, home, target);
    const sql = qualify(path, path.name, dialect);
    const scope = {
      table: name,
      // Only a catalog could tell what an array holds.
      columns: storedColumns(rules, dialect).filter(({ name, quoted }) => quoted || levelOf(name) === ''),
      open: true,
      clock,
      storedName: dialect.storedName,
    };
    const table: SourceTable = {
      sql,
      records: mayBeColumn(path.name) ? `${sql} AS ${TABLE_ALIAS}` : sql,
      ...(model && inline(name, model)),
      scope,
      withoutCatalog: true,
      liveClock: true,
      recipient: written.recipient,
      rules,
      path,
      primaryKey: rules.primaryKey,
    };
    return withAttributes(table, options.attributes);
  };
  const tableOf = (name: string, reader?: EphemeralModel): SourceTable =>
    tables.get(name) ?? tables.set(name, declare(name, reader)).get(name)!;
  const compilation: Compilation = {
    ...target,
    clock,
    maskKey,
    maskedTables: suite.tables.filter(hasMask),
    written,
    tableOf,
  };
  return compilation;
}

/** The keys under which a shape has a table's name, prose, or a user's own query. */
const NO_COLUMNS = ['table', 'over', 'columnsOf', 'columnCountOf', 'complaint', 'template'];

/**
 * Tells whether the rules may use a name as a column's. A table keeps its name as its alias wherever they don't, since a
 * user's SQL may say `orders.id`.
 */
function columnMentions({ tables, tests }: Suite, attributes: readonly string[]): (name: string) => boolean {
  const words = new Set<string>();
  const visit = (value: unknown): void => {
    if (typeof value === 'string')
      for (const word of [value, ...value.split(/[^\p{L}\p{N}_.]+/u)]) words.add(looseName(word));
    else if (typeof value === 'object' && value !== null)
      for (const [key, inner] of Object.entries(value)) if (!NO_COLUMNS.includes(key)) visit(inner);
  };
  visit([
    attributes,
    tables.map(({ columns, primaryKey, additionalAttributes }) => [columns, primaryKey, additionalAttributes]),
    tests.map(({ shape, where, explanation }) => [shape, where, explanation]),
  ]);
  return (name) => words.has(looseName(name));
}

/** A script is run many times, so the id comes from the time. A database's own UUID would differ from row to row. */
function identityOf(suite: Suite, compilation: Compilation): RunIdentitySql {
  const { dialect } = compilation;
  const time = renderAsText({ sql: dialect.now, type: { kind: 'instant' } }, { dialect, timezone: 'UTC' });
  const configurationId = dialect.text(suite.name);
  return {
    configurationId,
    startedAt: dialect.now,
    processingId: `LEFT(${dialect.sha256(dialect.utf8(`(${configurationId} || ${time})`))}, 32)`,
  };
}

function storeStatements(
  tests: readonly CompiledTest[],
  { catalog }: SchemaPath,
  options: ScriptOptions,
  compilation: Compilation,
): string[] {
  const { dialect } = options;
  const schemas = new Set<string>();
  const statements = tests.flatMap((compiled) => {
    const target = storeTargetOf(compiled.test, options);
    if (!target) return [];
    const place = { ...storedPathOf(target, compilation), catalog };
    schemas.add(`CREATE SCHEMA IF NOT EXISTS ${qualifySchema(place, dialect)}`);
    const [kind, name] = [target.kind.toUpperCase(), qualify(place, place.name, dialect)];
    const definition = relationDefinition(target.kind, name, storedRows(compiled, target.kind, compilation), dialect);
    if (dialect.can.createOrReplaceTable) return [`CREATE OR REPLACE ${definition}`];
    return [`DROP ${kind} IF EXISTS ${name}`, `CREATE ${definition}`];
  });
  return [...schemas, ...statements];
}
