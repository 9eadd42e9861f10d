import { TestError } from '../../data/errors.js';
import type { TextRow } from '../../data/value.js';
import type { QueryResult } from '../../databases/database.js';
import { dialectOfType } from '../../databases/registry.js';
import type { QueryPart } from '../../rules/shape.js';
import { type CalledTable, callKey, type TableCall, type TablePath, type Template } from '../../rules/template.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { quotedName } from '../../sql/sql-tokens.js';
import { fail, JinjaError } from '../jinja-error.js';
import { MAX_STEPS, stepsTaken } from '../limits.js';
import { type AdapterType, adapterAtLoad, adapterType, FILES } from './adapter-types.js';
import { DbtContext } from './context.js';
import { NO_INVOCATION } from './load-stage.js';
import { queryParts, type TableNames } from './query-parts.js';
import { renderNode } from './render-node.js';
import type { ColumnInfo, Rows } from './scope.js';

// Rendering at run time. The evaluator is synchronous, so a question for the database interrupts it. The question is
// answered, and the template is rendered again from the start with all the answers so far.

const CATALOG =
  /\b(?:information_schema|pg_catalog)"?\s*\.|\b(?:from|join)\s+pg_(?:tables|views|class|attribute|indexes)\b/i;

const MAX_QUESTIONS = 1000;
const MAX_CELLS = 1_000_000;
/** For all the renderings of one template together. */
const MAX_TOTAL_STEPS = 2 * MAX_STEPS;
const MAX_MESSAGES = 10;
const MAX_MESSAGE_LENGTH = 500;
/** As DuckDB calls a database that has no file. */
const FILES_DATABASE = 'memory';

export const WITHHELD_REFUSAL =
  'the database refused its SQL. The reason is withheld, since it may quote a masked value.';

/** What a template is rendered for. */
export interface TemplateEngine {
  readonly dialect: Pick<SqlDialect, 'name' | 'quote'>;
  readonly onFiles: boolean;
  readonly startedAt: Date;
  readonly invocationId: string;
  /** The result rows are stored or exported. */
  readonly keepsRows: boolean;
  readonly database?: string | undefined;
  /** The rules are still being loaded, so there is no graph yet. */
  readonly isLoading?: boolean;
  /** Where the database has a table. */
  pathOf?(table: string): TablePath;
}

/** Answers a template's questions. A `TestError` becomes an error of the macro that asked. */
export interface TemplateDatabase {
  /** A table that the test reads has a masked column. */
  readonly isMasked: boolean;
  /** @param table Its name in the suite, if the test has named it with `ref()` or `source()`. */
  columnsAt(path: TablePath, table: string | undefined): Promise<readonly ColumnInfo[]>;
  query(parts: readonly QueryPart[]): Promise<QueryResult>;
}

export interface RenderedTemplate {
  readonly parts: readonly QueryPart[];
  /** What it logged or printed. */
  readonly messages: readonly string[];
  /** Its SQL may hold masked values, so no error may quote it. */
  readonly isSecret: boolean;
  /** It is a SQL file of the project itself, and uses no macro but dbt's. */
  readonly isOwn: boolean;
}

/** Throws a `TestError` if the template can't be rendered. Gives undefined if it asks about the data. */
export function renderWithoutData(template: Template, engine: TemplateEngine): RenderedTemplate | undefined {
  const outcome = attempt(template, engine, new Answers());
  return outcome instanceof Question ? undefined : outcome;
}

/** The SQL that the target would get, as `renderWithoutData` gives it. */
export function renderAtLoad(template: Template): readonly QueryPart[] | undefined {
  const { name, onFiles } = adapterAtLoad(template.project.target.type);
  const run = { startedAt: new Date(), invocationId: NO_INVOCATION, keepsRows: false };
  const dialect = { name, quote: (each: string) => quotedName(each, dialectOfType(name)) };
  return renderWithoutData(template, { ...run, dialect, onFiles, isLoading: true })?.parts;
}

/** Throws a `TestError` if the template can't be rendered. */
export async function renderTemplate(
  template: Template,
  engine: TemplateEngine,
  database: TemplateDatabase,
): Promise<RenderedTemplate> {
  const answers = new Answers();
  for (;;) {
    const isSecret = database.isMasked && answers.hasValues;
    const outcome = attempt(template, engine, answers, isSecret);
    if (!(outcome instanceof Question))
      return isSecret
        ? { ...outcome, parts: await withoutSecretNames(outcome.parts, answers, engine, database) }
        : outcome;
    answers.steps += stepsTaken();
    await outcome.answer(database);
  }
}

/** A macro may name a result column after a value, as a pivot does. Names are not masked, so it gets another. */
async function withoutSecretNames(
  parts: readonly QueryPart[],
  answers: Answers,
  { dialect }: TemplateEngine,
  database: TemplateDatabase,
): Promise<readonly QueryPart[]> {
  const { columns, rows } = await database
    .query(['SELECT * FROM (', ...parts, '\n) AS named LIMIT 0'])
    .catch((error: unknown) => {
      throw error instanceof TestError ? new TestError(WITHHELD_REFUSAL) : error;
    });
  for await (const _ of rows);
  const names = columns.map(({ name }, index) => (answers.isQuotedIn(name) ? `column_${index + 1}` : name));
  if (columns.every(({ name }, index) => name === names[index])) return parts;
  const items = columns.map(({ name }, index) => `${dialect.quote(name)} AS ${dialect.quote(names[index]!)}`);
  return [`SELECT ${items.join(', ')} FROM (`, ...parts, '\n) AS named'];
}

/** Thrown through the evaluator. */
class Question {
  constructor(readonly answer: (database: TemplateDatabase) => Promise<void>) {}
}

class Answers {
  steps = 0;
  /** A query has given rows. */
  hasValues = false;
  #cells = 0;
  readonly #columns = new Map<unknown, readonly ColumnInfo[] | TestError>();
  /** By position, since a query's text may differ each time that it is rendered. */
  readonly #rows = new Map<unknown, Rows | TestError>();

  columnsAt(path: TablePath, table: string | undefined): readonly ColumnInfo[] {
    return this.#recall(this.#columns, JSON.stringify(path), (database) => database.columnsAt(path, table));
  }

  rowsOf(position: number, parts: () => readonly QueryPart[]): Rows {
    return this.#recall(this.#rows, position, async (database) => {
      const result = await database.query(parts());
      const rows: TextRow[] = [];
      for await (const chunk of result.rows) {
        this.hasValues ||= chunk.length > 0;
        this.#cells += chunk.length * result.columns.length;
        if (this.#cells > MAX_CELLS) throw new TestError(`a test's macros may fetch at most ${MAX_CELLS} values.`);
        for (const row of chunk) rows.push(row);
      }
      return { columns: result.columns, rows };
    });
  }

  /** Whether a name is one of the values that queries gave, or holds one, whatever its letter case and punctuation. */
  isQuotedIn(name: string): boolean {
    const plain = (text: string): string => text.toLowerCase().replaceAll(/[^\p{L}\p{N}]/gu, '');
    const sought = plain(name);
    const isHeld = (value: string): boolean => value === sought || (value.length > 2 && sought.includes(value));
    return [...this.#rows.values()].some(
      (answer) => 'rows' in answer && answer.rows.some((row) => row.some((cell) => cell && isHeld(plain(cell)))),
    );
  }

  #recall<T>(known: Map<unknown, T | TestError>, key: unknown, ask: (database: TemplateDatabase) => Promise<T>): T {
    const answer = known.get(key);
    if (answer instanceof TestError)
      throw new JinjaError(answer.message, answer instanceof JinjaError && answer.needsMacro);
    if (answer !== undefined) return answer;
    if (this.#columns.size + this.#rows.size >= MAX_QUESTIONS || this.steps > MAX_TOTAL_STEPS)
      fail(`the Jinja asks the database too often. The limit is ${MAX_QUESTIONS} times, or fewer after long loops.`);
    throw new Question(async (database) => {
      try {
        known.set(key, await ask(database));
      } catch (error) {
        if (!(error instanceof TestError)) throw error;
        known.set(key, error);
      }
    });
  }
}

function attempt(
  template: Template,
  engine: TemplateEngine,
  answers: Answers,
  isSecret = false,
): RenderedTemplate | Question {
  const { project, node, body } = template;
  const { dialect } = engine;
  const messages = new Set<string>();
  let queries = 0;
  const partsOf = (sql: string, names: TableNames): QueryPart[] => {
    const parts = queryParts(sql, dialect.name, names);
    // DuckDB's own would describe other tables under other names, in which a test would find nothing wrong.
    if (engine.onFiles && !engine.isLoading && parts.some((part) => typeof part === 'string' && CATALOG.test(part)))
      throw new JinjaError("the SQL reads a database's catalog, and files have none. Run it with --source.", true);
    return parts;
  };
  const context = new DbtContext(project, node, {
    execute: true,
    adapter: adapterOf(engine, project.target.type),
    startedAt: engine.startedAt,
    invocationId: engine.invocationId,
    storesFailures: engine.keepsRows,
    database: engine.onFiles ? FILES_DATABASE : engine.database,
    quote: (name) => dialect.quote(name),
    nodes() {
      if (engine.isLoading) throw new Question(async () => {});
      return project.nodes();
    },
    tableFor(call) {
      const called = calledAtLoad(template, call);
      return engine.pathOf && template.tables.includes(called.table)
        ? { ...called, path: engine.pathOf(called.table) }
        : called;
    },
    columnsAt: (path, table) => answers.columnsAt(path, table),
    rowsOf: (sql, names) => answers.rowsOf(queries++, () => partsOf(sql, names)),
    log(message) {
      const shown = isSecret ? "a macro's message is withheld, since it may quote a masked value." : message.trim();
      if (shown && messages.size < MAX_MESSAGES) messages.add(shown.slice(0, MAX_MESSAGE_LENGTH));
    },
  });
  try {
    const parts = partsOf(renderNode(context, node, body), context.names);
    if (parts.length === 0) throw new TestError('there is no query. Write a SELECT of the failing rows.');
    const isOwn = typeof body === 'string' && node.package === project.root.name && !context.hasUsedMacro;
    return { parts, messages: [...messages], isSecret, isOwn };
  } catch (error) {
    if (error instanceof Question) return error;
    throw isSecret && error instanceof JinjaError ? error.withheld('it may quote a masked value') : error;
  }
}

/** A target may name an adapter that is built on the dialect's, as Redshift's is on PostgreSQL's. */
function adapterOf({ dialect, onFiles }: TemplateEngine, targetType: string): AdapterType {
  if (onFiles) return FILES;
  const [ofTarget, ofDialect] = [adapterType(targetType), adapterType(dialect.name)];
  return ofTarget.prefixes.includes(ofDialect.name) ? ofTarget : ofDialect;
}

function calledAtLoad({ calls }: Template, call: TableCall): CalledTable {
  const written = call.source === undefined ? `ref('${call.name}')` : `source('${call.source}', '${call.name}')`;
  return (
    calls.get(callKey(call)) ??
    fail(`${written} is called only while the test runs. As in dbt, add the line: -- depends_on: {{ ${written} }}`)
  );
}
