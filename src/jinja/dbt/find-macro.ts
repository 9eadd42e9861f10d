import type { MacroDefinition, MacroProject } from '../../rules/template.js';
import { isSupplied, SUPPLIED_PACKAGES } from './supplied-macros.js';

// dbt's rules for which macro a name means.

/** The package of dbt's own macros. */
export const DBT = 'dbt';

export interface FoundMacro {
  readonly package: string;
  readonly name: string;
  /** Undefined for one that rowgate supplies. */
  readonly definition?: MacroDefinition | undefined;
}

/** `owner.name`. */
export function findInPackage({ packages }: MacroProject, owner: string, name: string): FoundMacro | undefined {
  const installed = packages.get(owner);
  if (installed === undefined) return isSupplied(owner, name) ? { package: owner, name } : undefined;
  const definition = installed.macros.get(name);
  return definition && { package: owner, name, definition };
}

/**
 * A name without a package. Wherever it is written, it is sought in the package of the test or model, then in the root
 * project, then among dbt's own.
 */
export function findUnqualified(project: MacroProject, nodePackage: string, name: string): FoundMacro | undefined {
  return (
    findInPackage(project, nodePackage, name) ??
    findInPackage(project, project.root.name, name) ??
    findInPackage(project, DBT, name)
  );
}

/** The packages that `adapter.dispatch` searches. Undefined means as for a name without a package. */
export function searchOrder(project: MacroProject, namespace: string | undefined): readonly string[] | undefined {
  if (namespace === undefined) return undefined;
  const configured = project.searchOrders.get(namespace);
  if (configured?.length) return configured;
  return SUPPLIED_PACKAGES.includes(namespace) || project.packages.has(namespace)
    ? [project.root.name, namespace]
    : undefined;
}

/** Each package is tried with every prefix before the next package is. */
export function findDispatched(
  project: MacroProject,
  nodePackage: string,
  name: string,
  namespace: string | undefined,
  prefixesFor: (owner: string | undefined) => readonly string[],
): FoundMacro | undefined {
  for (const owner of searchOrder(project, namespace) ?? [undefined]) {
    for (const prefix of prefixesFor(owner)) {
      const full = `${prefix}__${name}`;
      const found =
        owner === undefined ? findUnqualified(project, nodePackage, full) : findInPackage(project, owner, full);
      if (found) return found;
    }
  }
  return undefined;
}

/** The macro of a generic test, such as `is_even` or `dbt_utils.accepted_range`. */
export function findTest(project: MacroProject, nodePackage: string, test: string): FoundMacro | undefined {
  const [name, owner] = test.split('.').reverse();
  const macro = `test_${name}`;
  return owner === undefined ? findUnqualified(project, nodePackage, macro) : findInPackage(project, owner, macro);
}
