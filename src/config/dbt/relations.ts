import { findUnqualified } from '../../jinja/dbt/find-macro.js';
import { nodeFields } from '../../jinja/dbt/graph.js';
import { callMacro, settingsNode } from '../../jinja/dbt/load-stage.js';
import { JinjaError } from '../../jinja/jinja-error.js';
import { pythonText } from '../../rules/python-text.js';
import type { Arguments } from '../../rules/rule.js';
import type { Declaration } from './declarations.js';
import { tableNode } from './graph-nodes.js';
import { lastSet } from './project.js';

/**
 * Adds where dbt builds a model, a seed or a snapshot: by its config, and by `generate_schema_name` and the like if the
 * project has them. What is left undefined is the run's own database or schema.
 */
export function withRelation(table: Declaration): Declaration {
  const { name, kind, layers, owner, entry, context } = table;
  if (kind === 'source' || !table.enabled) return table;
  const { read, target, macros } = context;
  const configured = (key: string): string | undefined =>
    read.text(read.renderIfPossible(lastSet(layers, key), key), key)?.trim() || undefined;
  let node: Arguments | undefined;
  let relationNotice: string | undefined;

  const generated = (part: string, standard: (custom: string) => string): string | undefined => {
    const fixed = kind === 'snapshot' && part !== 'alias' ? configured(`target_${part}`) : undefined;
    if (fixed !== undefined) return fixed;
    const custom = configured(part);
    const macro = ['', `${target.type}__`, 'default__']
      .map((prefix) => `${prefix}generate_${part}_name`)
      .find((each) => findUnqualified(macros, owner.name, each)?.definition);
    // A table that dbt does not build lies where the run says.
    if (macro === undefined || (table.file === undefined && kind !== 'snapshot')) return custom && standard(custom);
    try {
      const relation = { database: target.database, schema: target.schema, name };
      node ??= nodeFields(tableNode(name, { ...table, relation }, []));
      const value = callMacro(macros, settingsNode(owner.name, entry.place.file), macro, [custom ?? null, node]);
      const text = pythonText(value).trim();
      return text === '' || text === 'None' ? undefined : text;
    } catch (error) {
      if (!(error instanceof JinjaError)) throw error;
      relationNotice ??= `${macro} can't be rendered, so tables are sought by dbt's own rule. ${error.message}`;
      return custom && standard(custom);
    }
  };

  const database = generated('database', (custom) => custom);
  const schema = generated('schema', (custom) => `${target.schema}_${custom}`);
  const relation = {
    database: database === target.database ? undefined : database,
    schema: schema === target.schema ? undefined : schema,
    name: generated('alias', (custom) => custom) ?? name,
  };
  const isPlain =
    (relation.database ?? relation.schema ?? relationNotice) === undefined && relation.name === table.refName;
  return isPlain ? table : { ...table, relation, relationNotice };
}
