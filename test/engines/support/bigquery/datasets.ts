import { stored } from './values.js';

const NAME = '(?:`(?:[^`\\\\]|\\\\.)*`|[A-Za-z_]\\w*)';
const STRING = ['"""', "'''", '"', "'"].map((quote) => `${quote}(?:[^\\\\]|\\\\.)*?${quote}`).join('|');
const TOKEN = new RegExp(`${STRING}|(?:--|#)[^\\n]*|/\\*.*?\\*/|@*${NAME}(?:\\.${NAME})*|\\S`, 'gs');
const AFTER_TABLE =
  /^(?:where|join|left|right|full|inner|cross|on|using|group|order|having|limit|union|except|intersect|qualify|window|[^\w`])$/i;
const ROW_NUMBER = { name: '$row', type: { typeKind: 'TYPE_INT64' }, isPseudoColumn: true };

/** The names that BigQuery documents as valid. */
const VALID = {
  dataset: /^\w{1,1024}$/,
  table: /^[\p{L}\p{M}\p{N}\p{Pc}\p{Pd}\p{Zs}]+$/u,
  column:
    /^(?!_PARTITION|_TABLE_|_FILE_|_ROW_TIMESTAMP|__ROOT__|_COLIDENTIFIER)[\p{L}\p{M}\p{N}\p{Pc}\p{Pd}&%=+:'<>#|\s]{1,300}$/iu,
};

export function failure(reason, message) {
  return Object.assign(new Error(message), { reason });
}

const tokensOf = (sql) => [...sql.matchAll(TOKEN)].filter(([text]) => !/^(?:--|#|\/\*)/.test(text));

export function statementsOf(sql) {
  const ends = tokensOf(sql).flatMap(({ 0: text, index }) => (text === ';' ? index : []));
  const statements = [...ends, sql.length].map((end, place) => sql.slice((ends[place - 1] ?? -1) + 1, end));
  return statements.filter((statement) => tokensOf(statement).length > 0);
}

/** What comes before a statement's query, up to its AS, and the query if it has one. */
function atQuery(sql) {
  for (const { 0: word, index } of sql.matchAll(TOKEN))
    if (/^as$/i.test(word)) return [sql.slice(0, index + 2), sql.slice(index + 2)];
  return [sql];
}

function checkName(kind, name) {
  if (!VALID[kind].test(name)) throw failure('invalid', `Invalid ${kind} name "${name}".`);
}

/** BigQuery writes every result to a table, so its names are held to a table's rules. */
function resultColumns(columns) {
  const named = columns.map((column, place) => ({ ...column, name: column.name.replace(/^(\$.*)?$/, `f${place}_`) }));
  for (const { name } of named) checkName('column', name);
  if (new Set(named.map(({ name }) => name.toLowerCase())).size < named.length)
    throw new Error('Duplicate column names in the result are not supported.');
  return named;
}

/** A resolved statement's kind, and the fields of it and its base classes. */
function flattened(statement) {
  let [kind, node] = ['', statement];
  while (/^resolved\w+Node$/.test(Object.keys(node)[0] ?? '')) [[kind, node]] = Object.entries(node);
  let fields = {};
  for (; node; node = node.parent) fields = { ...node, ...fields };
  return { ...fields, kind: kind.replaceAll(/^resolved|StmtNode$/g, '') };
}

/**
 * BigQuery's storage. ZetaSQL analyses every statement, and computes the rows of each query, INSERT and DELETE. It keeps
 * nothing, so this class holds the tables and applies the changes.
 */
export class Datasets {
  /** The location of each, by `project.dataset`. */
  locations = new Map();
  /** By `project.dataset.table`. A change replaces the table, so a copy of the map is a snapshot. */
  tables = new Map();

  constructor(zetasql) {
    this.zetasql = zetasql;
  }

  /** Where a job runs that names no location. */
  locationOf(sql, project) {
    const paths = tokensOf(sql).flatMap(([text]) => (text.includes('.') ? [this.#pathOf(text)] : []));
    const datasets = paths.map((path) => [project, ...path].slice(-3, -1).join('.'));
    return datasets.map((dataset) => this.locations.get(dataset)).find(Boolean) ?? 'US';
  }

  /** Runs a job's statements, and gives the last one's result. A failure rolls an open transaction back. */
  async run(sql, job) {
    const statements = statementsOf(sql);
    const script = { ...job, snapshot: undefined };
    let result = {};
    try {
      for (const statement of statements)
        if (!job.dryRun || statements.length === 1) result = await this.#one(statement, script);
    } finally {
      if (script.snapshot) this.tables = script.snapshot;
    }
    return { ...result, statementType: statements.length > 1 ? 'SCRIPT' : result.statementType };
  }

  async #one(statement, job) {
    const used = new Map();
    const sql = this.#withFlatNames(statement, job, used);
    const tables = [...used].map(([name, { columns, rows }]) => ({ name, column: columns, rows }));
    // Comments before the first word are gone by now.
    const verb = /\w+|\(/.exec(sql)[0].toUpperCase();
    if (['SELECT', 'WITH', '('].includes(verb))
      return { statementType: 'SELECT', ...(await this.#query(sql, tables, job.dryRun)) };
    if (job.dryRun) await this.zetasql.ask('Analyze', sql, tables);
    else if (verb === 'INSERT' || verb === 'DELETE') await this.#modify(verb, sql, tables);
    else await this.#define(statement, sql, tables, job);
    return { statementType: verb };
  }

  async #query(sql, tables, onlyColumns = false) {
    if (onlyColumns) return { columns: resultColumns(await this.zetasql.describe(sql, tables)) };
    const { prepared, content } = await this.zetasql.ask('EvaluateQuery', sql, tables);
    const columns = resultColumns(prepared.columns);
    const rows = (content?.tableData?.row ?? []).map(({ cell }) => cell.map((value, at) => stored(value, columns[at])));
    return { columns, rows };
  }

  async #modify(verb, sql, tables) {
    // The evaluator loses a WITH that is inside an INSERT, so there the query is run first, as a statement of its own.
    const words = verb === 'INSERT' && /\bwith\b/i.test(sql) ? tokensOf(sql) : [];
    if (words.some(([word]) => /^with$/i.test(word))) {
      const { index } = words.find(([word]) => /^(?:select|with)$/i.test(word));
      const { columns, rows } = await this.#query(sql.slice(index), tables);
      const selected = { name: 'selected', column: columns, rows };
      return this.#modify(verb, `${sql.slice(0, index)} SELECT * FROM selected`, [...tables, selected]);
    }
    // ZetaSQL tells a deleted row only by its key.
    const numbered = ({ name, column, rows }) => ({
      name,
      column: [...column, ROW_NUMBER],
      primaryKeyColumnIndex: [column.length],
      rows: rows.map((row, number) => [...row, { int64Value: number }]),
    });
    const given = verb === 'DELETE' ? tables.map(numbered) : tables;
    const { tableName, content = [] } = await this.zetasql.ask('EvaluateModify', sql, given);
    const table = this.tables.get(tableName);
    const deleted = new Set(content.map(({ oldPrimaryKey }) => Number(oldPrimaryKey?.[0].int64Value)));
    const added = content.flatMap(({ cell }) =>
      cell ? [cell.map((value, at) => stored(value, table.columns[at]))] : [],
    );
    this.tables.set(tableName, {
      ...table,
      rows: [...table.rows.filter((_, number) => !deleted.has(number)), ...added],
    });
  }

  async #define(original, sql, tables, job) {
    // The query of a CREATE is analysed when it runs. Its whole tree would be slow to fetch.
    const [head, query] = atQuery(sql);
    const node = flattened(
      (await this.zetasql.ask('Analyze', query ? `${head} SELECT 1 AS n` : sql, [])).resolvedStatement,
    );
    if (['Begin', 'Commit', 'Rollback'].includes(node.kind)) {
      if (Boolean(job.snapshot) === (node.kind === 'Begin')) throw new Error(`${node.kind} is out of place`);
      if (node.kind === 'Rollback') this.tables = job.snapshot;
      job.snapshot = node.kind === 'Begin' ? new Map(this.tables) : undefined;
      return;
    }
    if (job.snapshot) throw new Error('DDL statements are not supported in a transaction');
    const path = [job.project, ...(node.namePath ?? []).flatMap((part) => part.split('.'))];
    if (node.kind === 'CreateSchema' || node.objectType === 'SCHEMA')
      return this.#defineDataset(node, path.slice(-2), job);
    const [key, dataset] = [path.slice(-3).join('.'), path.slice(-3, -1).join('.')];
    const existing = this.tables.get(key);
    if (!existing && node.isIfExists) return;
    this.#checkDataset(dataset, job);
    const type = node.objectType ?? (node.kind === 'CreateView' ? 'VIEW' : 'TABLE');
    if (existing && node.createMode === 'CREATE_IF_NOT_EXISTS') return;
    if (existing && node.createMode === 'CREATE_DEFAULT') throw failure('duplicate', `Already Exists: Table ${key}`);
    if (existing && existing.type !== type) throw failure('invalid', `${key} is a ${existing.type}, not a ${type}`);
    if (node.kind === 'Drop') {
      if (!this.tables.delete(key)) throw failure('notFound', `Not found: Table ${key}`);
      return;
    }
    if (!/^Create(Table|TableAsSelect|View)$/.test(node.kind)) throw new Error(`The stand-in can't run ${node.kind}`);
    checkName('table', path.at(-1));
    if (node.primaryKey && !node.primaryKey.unenforced) throw new Error('Enforcement of primary keys is not supported');
    const { columns, rows = [] } = query
      ? await this.#query(query, tables, type === 'VIEW')
      : { columns: resultColumns(node.columnDefinitionList) };
    this.tables.set(key, {
      type,
      columns,
      rows,
      query: type === 'VIEW' ? atQuery(original)[1] : undefined,
      key: node.primaryKey?.columnNameList,
      clustering: node.clusterByList?.map(({ resolvedColumnRefNode }) => resolvedColumnRefNode.column.name),
    });
  }

  #defineDataset(node, path, job) {
    const dataset = path.join('.');
    const inside = [...this.tables.keys()].filter((key) => key.startsWith(`${dataset}.`));
    if (node.kind === 'Drop') {
      if (!this.locations.has(dataset) && !node.isIfExists) throw failure('notFound', `Not found: Dataset ${dataset}`);
      if (inside.length > 0 && node.dropMode !== 'CASCADE')
        throw failure('resourceInUse', `${dataset} is still in use`);
      for (const key of inside) this.tables.delete(key);
      this.locations.delete(dataset);
    } else if (!this.locations.has(dataset)) {
      checkName('dataset', path[1]);
      this.locations.set(dataset, job.location);
    } else if (node.createMode === 'CREATE_DEFAULT') throw failure('duplicate', `Already Exists: Dataset ${dataset}`);
  }

  #checkDataset(dataset, { location }) {
    if (this.locations.get(dataset) !== location)
      throw failure('notFound', `Not found: Dataset ${dataset} was not found in location ${location}`);
  }

  #pathOf(text) {
    const names = text.match(new RegExp(NAME, 'g')) ?? [];
    return names.flatMap((name) => name.replaceAll('`', '').split('.'));
  }

  /**
   * The evaluator takes rows only for tables whose name has one part. So each path becomes one quoted name, or a view's
   * query, under the alias that it would have had.
   */
  #withFlatNames(sql, job, used) {
    const tokens = tokensOf(sql);
    const pieces = tokens.map(({ 0: text, index }, place) => {
      const gap = place > 0 ? sql.slice(tokens[place - 1].index + tokens[place - 1][0].length, index) : '';
      if (text === '@@project_id') return `${gap}'${job.project}'`;
      const before = tokens[place - 1]?.[0].toUpperCase();
      const path = ['FROM', 'JOIN', 'INTO', ','].includes(before) && /^[\w`]/.test(text) ? this.#pathOf(text) : [];
      const key = [job.project, ...path].slice(-3).join('.');
      const table = this.tables.get(key);
      if (!table) return gap + text;
      this.#checkDataset(key.slice(0, key.lastIndexOf('.')), job);
      if (!table.query) used.set(key, table);
      const relation = table.query ? `(${this.#withFlatNames(table.query, job, used)})` : `\`${key}\``;
      const lacksAlias = before !== 'INTO' && AFTER_TABLE.test(tokens[place + 1]?.[0] ?? ';');
      return `${gap}${relation}${lacksAlias ? ` AS \`${path.at(-1)}\`` : ''}`;
    });
    return pieces.join('');
  }
}
