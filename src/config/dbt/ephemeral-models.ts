import type { EphemeralModel } from '../../rules/suite.js';
import type { Declaration } from './declarations.js';
import type { DeclaredTables } from './declared-tables.js';
import type { ManifestCheck } from './manifest-check.js';
import { type LoadContext, lastSet } from './project.js';
import { configOf, fileNode, parseTemplate, withConfig } from './render-sql.js';

/**
 * Undefined unless the table is an ephemeral model. Only a run in a database asks, so no other reads the model's tables.
 * @param context That of the package that defines the model.
 */
export function ephemeralModel(
  table: Declaration,
  context: LoadContext,
  declared: DeclaredTables,
  manifest: ManifestCheck | undefined,
): EphemeralModel | undefined {
  const { kind, file, layers, owner } = table;
  if (kind !== 'model' || file === undefined) return undefined;
  const resolved = manifest?.currentNode(table);
  const written = context.read.renderIfPossible(lastSet(layers, 'materialized'), 'materialized')?.value;
  // Where its config can't be read in full, only dbt knows.
  if ((written ?? resolved?.config?.materialized) !== 'ephemeral') return undefined;
  const node = fileNode(file, 'model', context);
  const { template, error } = parseTemplate(node, context.files.peek(file.path), context, declared.resolverFor(owner));
  return {
    template: withConfig(template, configOf(layers, context)),
    error: error?.message,
    compiled: resolved?.compiled_code,
  };
}
