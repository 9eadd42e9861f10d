import { basename } from 'node:path';
import { type ParsedNode, parseNode, type TableResolver } from '../../jinja/dbt/load-stage.js';
import type { JinjaError } from '../../jinja/jinja-error.js';
import type { Arguments } from '../../rules/rule.js';
import { type CalledTable, callKey, type TableCall, type Template, type TemplateNode } from '../../rules/template.js';
import { PROJECT_FILE } from '../find-files.js';
import { type Fields, type Setting, settingOf } from '../setting.js';
import { type LoadContext, lastSet, type ProjectFile, pathInPackage } from './project.js';

// Renders a test or a model with `execute` false, for its config and its tables.

export interface ParsedTemplate {
  /** Its `tables` are all that it names. Its node has no config yet. */
  readonly template: Template;
  /** What each `config()` call set, in order. */
  readonly configs: readonly Fields[];
  /** Each distinct `ref()` and `source()`. */
  readonly calls: readonly TableCall[];
  /** Why it could not be rendered. The rest is then what came before that. */
  readonly error: JinjaError | undefined;
}

/** For a model whose tables need not be known yet. */
const byName: TableResolver = ({ name }) => ({ table: name, path: { name } });

export function parseTemplate(
  node: TemplateNode,
  body: Template['body'],
  { macros: project }: LoadContext,
  resolve = byName,
): ParsedTemplate {
  const calls: TableCall[] = [];
  const called = new Map<string, CalledTable>();
  const { configs, error } = parseNode(project, node, body, (call) => {
    const key = callKey(call);
    if (!called.has(key)) {
      calls.push(call);
      called.set(key, resolve(call));
    }
    return called.get(key)!;
  });
  const tables = [...new Set([...called.values()].map(({ table }) => table))];
  return { template: { project, node, body, calls: called, tables }, configs: configs.map(fieldsOf), calls, error };
}

function fieldsOf({ values, place }: ParsedNode['configs'][number]): Fields {
  return settingOf(values, place).fields!;
}

/** The node of a SQL file in the context's project. */
export function fileNode(
  { path, name, folders }: ProjectFile,
  kind: 'model' | 'snapshot' | 'test',
  { project }: LoadContext,
): TemplateNode {
  const place = { file: path, line: 1 };
  const properties = {
    resource_type: kind,
    fqn: [project.name, ...folders, name],
    path: [...folders, basename(path)].join('/'),
    original_file_path: pathInPackage(project, path),
  };
  return { package: project.name, name, place, config: {}, properties };
}

/** A setting as a template should get it. What dbt_project.yml says is rendered first, since `var()` differs there. */
export function forTemplate(setting: Setting, { read }: LoadContext): Setting {
  if (basename(setting.place.file) !== PROJECT_FILE) return setting;
  try {
    return read.render(setting);
  } catch {
    return setting;
  }
}

/** What `config.get()` reads. */
export function configOf(layers: readonly Fields[], context: LoadContext): Arguments {
  const keys = new Set(layers.flatMap((layer) => [...layer.keys()]));
  const strongest = (key: string): Arguments[string] => {
    const setting = lastSet(layers, key);
    return setting === undefined ? null : forTemplate(setting, context).value;
  };
  const meta = Object.fromEntries(
    layers.flatMap((layer) => [...(layer.get('meta')?.fields ?? [])].map(([key, { value }]) => [key, value])),
  );
  const tags = layers.flatMap((layer) => layer.get('tags')?.value ?? []);
  return { ...Object.fromEntries([...keys].map((key) => [key, strongest(key)])), meta, tags };
}

export function withConfig(template: Template, config: Arguments): Template {
  return { ...template, node: { ...template.node, config } };
}
