import { JinjaError } from '../jinja-error.js';
import { Attributes, Callable, call, type Dict, define, isTrue, str, Tuple, type Value } from '../values.js';
import { Column, columnClass } from './column.js';
import { createRelation, existing, relationIn } from './relation.js';
import { statementResult } from './result-table.js';
import type { Scope } from './scope.js';

// The part of dbt's context that is about the database. While `execute` is false, none of it asks anything.

const WRITING_METHODS = /^(?:create|drop|rename|truncate|expand|alter|add|upload|load|copy|grant|commit)(?:_|$)/;

const NO_ROWS = { columns: [], rows: [] };

function relationClass(scope: Scope): Value {
  return new Attributes('api.Relation', {
    create: define(
      'create',
      'database?, schema?, identifier?, type?, quote_policy?',
      (database?: Value, schema?: Value, identifier?: Value, kind?: Value, quoting?: Value) =>
        createRelation(scope, [database, schema, identifier], kind, quoting),
    ),
    add_ephemeral_prefix: define('add_ephemeral_prefix', 'name', (name: Value) => `__dbt__cte__${str(name)}`),
  });
}

export function apiObject(scope: Scope): Value {
  return new Attributes('api', { Relation: relationClass(scope), Column: columnClass(scope) });
}

export function adapterObject(scope: Scope): Value {
  return new Attributes('adapter', (name) => {
    switch (name) {
      case 'dispatch':
        return define(name, 'macro_name, macro_namespace?', (macro: Value, namespace: Value = null) =>
          scope.dispatch(str(macro), namespace === null ? undefined : str(namespace)),
        );
      case 'type':
        return define(name, '', () => scope.adapter.name);
      case 'quote':
        return define(name, 'identifier', (identifier: Value) => scope.quote(str(identifier)));
      case 'quote_as_configured':
        return define(name, 'identifier, quote_key', (identifier: Value) =>
          createRelation(scope, [null, null, identifier]).text(),
        );
      case 'get_columns_in_relation':
        return define(name, 'relation', (relation: Value) =>
          scope.execute ? Column.allAt(scope, relationIn(relation).path) : [],
        );
      case 'get_column_schema_from_query':
        return define(name, 'sql', (sql: Value) => scope.callDbt(name, [sql]));
      case 'get_relation':
        return define(name, 'database, schema, identifier', (...parts: Value[]) =>
          existing(scope, createRelation(scope, parts)),
        );
      case 'execute':
        return define(name, 'sql, auto_begin?, fetch?, limit?', (sql: Value) => {
          const result = statementResult(scope.execute ? scope.rowsOf(str(sql)) : NO_ROWS);
          return new Tuple([result.get('response')!, result.get('table')!]);
        });
      case 'Relation':
        return relationClass(scope);
      case 'Column':
        return columnClass(scope);
      default:
        return WRITING_METHODS.test(name) ? refusal(scope, name) : undefined;
    }
  });
}

function refusal(scope: Scope, name: string): Value {
  return new Callable(name, () => {
    if (scope.execute) throw new JinjaError(`adapter.${name}() is refused, since a test may only read.`, true);
    return null;
  });
}

/** `statement`, `load_result` and `run_query`, which share the results of one rendering. */
export function statementFunctions(scope: Scope): ReadonlyMap<string, Value> {
  const results = new Map<string, Dict>();
  const statement = (
    name: Value = null,
    fetches: Value = false,
    _begins?: Value,
    _language?: Value,
    caller?: Value,
  ) => {
    if (caller === undefined)
      throw new JinjaError('statement() needs its SQL: {% call statement() %} … {% endcall %}.');
    if (!scope.execute) return '';
    const rows = scope.rowsOf(str(call(caller, [])));
    results.set(str(name), statementResult(isTrue(fetches) ? rows : NO_ROWS));
    return '';
  };
  const runQuery = (sql: Value): Value =>
    scope.execute ? statementResult(scope.rowsOf(str(sql))).get('table')! : null;
  return new Map([
    ['statement', define('statement', 'name?, fetch_result?, auto_begin?, language?, caller?', statement)],
    ['load_result', define('load_result', 'name', (name: Value) => results.get(str(name)) ?? null)],
    ['run_query', define('run_query', 'sql', runQuery)],
  ]);
}
