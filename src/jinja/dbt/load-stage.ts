import { dialectOfType } from '../../databases/registry.js';
import type { FileLine } from '../../rules/file-line.js';
import { isMapping } from '../../rules/python-text.js';
import type { Argument, Arguments } from '../../rules/rule.js';
import type { CalledTable, MacroProject, TableCall, Template, TemplateNode } from '../../rules/template.js';
import { quotedName } from '../../sql/sql-tokens.js';
import { fromArgument, toArgument } from '../arguments.js';
import { JinjaError } from '../jinja-error.js';
import { currentPlace } from '../limits.js';
import { call } from '../values.js';
import { adapterAtLoad } from './adapter-types.js';
import { DbtContext, type Stage } from './context.js';
import { atNode, renderNode } from './render-node.js';

// Rendering while the rules are loaded, when there is no database to ask.

export type TableResolver = (call: TableCall) => CalledTable;

/** A template asked about the data before there was any. */
export class NeedsData extends JinjaError {
  constructor() {
    super('a query is not possible here, before the tests run.', true);
  }
}

type LoadStage = Partial<
  Pick<Stage, 'execute' | 'isForRule' | 'readsSecrets' | 'tableFor' | 'onConfig' | 'onUnsetVar'>
>;

/** No run has started yet. */
export const NO_INVOCATION = '00000000-0000-0000-0000-000000000000';

/** A context for the load. With `execute`, a question for the database throws `NeedsData`. */
export function loadContext(project: MacroProject, node: TemplateNode, stage: LoadStage = {}): DbtContext {
  const { type } = project.target;
  return new DbtContext(project, node, {
    execute: stage.execute ?? false,
    adapter: adapterAtLoad(type),
    isForRule: stage.isForRule,
    readsSecrets: stage.readsSecrets,
    startedAt: new Date(),
    invocationId: NO_INVOCATION,
    quote: (name) => quotedName(name, dialectOfType(type)),
    nodes: needsData,
    columnsAt: needsData,
    rowsOf: needsData,
    tableFor: stage.tableFor,
    onConfig: stage.onConfig,
    onUnsetVar: stage.onUnsetVar,
  });
}

function needsData(): never {
  throw new NeedsData();
}

/** Stands for the node where a setting is rendered that belongs to none. */
export function settingsNode(packageName: string, file: string): TemplateNode {
  return { package: packageName, name: packageName, place: { file, line: 1 }, config: {}, properties: {} };
}

export interface ParsedNode {
  /** What each `config()` call set, in order. */
  readonly configs: readonly { readonly values: Arguments; readonly place: FileLine }[];
  readonly error: JinjaError | undefined;
}

/** Renders a node with `execute` false, as dbt does to learn its config and its tables. An error keeps what came before. */
export function parseNode(
  project: MacroProject,
  node: TemplateNode,
  body: Template['body'],
  tableFor: TableResolver,
): ParsedNode {
  const configs: ParsedNode['configs'][number][] = [];
  let unsetVar: JinjaError | undefined;
  const context = loadContext(project, node, {
    tableFor,
    onConfig(settings) {
      const values = toArgument(settings);
      if (isMapping(values)) configs.push({ values, place: currentPlace() ?? node.place });
    },
    onUnsetVar(error) {
      error.leave(currentPlace());
      unsetVar ??= error;
    },
  });
  try {
    renderNode(context, node, body);
    return { configs, error: undefined };
  } catch (error) {
    if (!(error instanceof JinjaError)) throw error;
    // The `none` of a variable that is not set is the likely cause.
    return { configs, error: unsetVar ?? error };
  }
}

/** Calls a macro, such as `generate_schema_name`, as a node sees it and with `execute` false. It must exist. */
export function callMacro(
  project: MacroProject,
  node: TemplateNode,
  name: string,
  args: readonly Argument[],
): Argument {
  const macro = loadContext(project, node).lookup(name)!;
  return atNode(node, () =>
    toArgument(
      call(
        macro,
        args.map((arg) => fromArgument(arg)),
      ),
    ),
  );
}
