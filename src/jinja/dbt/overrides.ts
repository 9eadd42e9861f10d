import type { MacroProject } from '../../rules/template.js';
import { DBT, type FoundMacro, findDispatched, findInPackage, findUnqualified, searchOrder } from './find-macro.js';

const TAGS = /\{#.*?#\}|(\{\{.*?\}\}|\{%.*?%\})/gs;
const CALLS =
  /\badapter\.dispatch\s*\(\s*(?:macro_name\s*=\s*)?['"](\w+)['"](?:\s*,\s*(?:macro_namespace\s*=\s*)?['"](\w+)['"])?|(?<![\w.])(?<!\|\s*)(?:(\w+)\.)?(\w+)\s*\(/g;

/** The packages whose macros the built-in rules stand for. */
const BUILT_IN_PACKAGES = [DBT, 'dbt_utils', 'dbt_expectations', 'dbt_date'];

/** Finds where a project replaces a macro that a built-in rule stands for, or one that such a macro calls. */
export class Overrides {
  readonly #known = new Map<string, FoundMacro | undefined>();

  constructor(
    private readonly project: MacroProject,
    private readonly nodePackage: string,
    private readonly prefixes: readonly string[],
  ) {}

  /** The first macro of another package that calling `owner.name` may reach. */
  reachedFrom(owner: string, name: string): FoundMacro | undefined {
    const key = `${owner}.${name}`;
    if (!this.#known.has(key)) this.#known.set(key, this.#search(owner, name));
    return this.#known.get(key);
  }

  /** It reads the macros' text and renders nothing, so it also follows the branches that only a run would take. */
  #search(owner: string, name: string): FoundMacro | undefined {
    if (!this.#mayOverride()) return undefined;
    const reached = new Map([
      [`${owner}.${name}`, findInPackage(this.project, owner, name) ?? { package: owner, name }],
    ]);
    // The loop also visits what it adds.
    for (const macro of reached.values()) {
      if (!BUILT_IN_PACKAGES.includes(macro.package)) return macro;
      for (const called of this.#calledBy(macro)) if (called) reached.set(`${called.package}.${called.name}`, called);
    }
    return undefined;
  }

  /** Spares most projects the reading of their packages. */
  #mayOverride(): boolean {
    const { project } = this;
    const searched = BUILT_IN_PACKAGES.flatMap((namespace) => searchOrder(project, namespace) ?? []);
    return [...new Set([project.root.name, this.nodePackage, ...searched])]
      .filter((owner) => !BUILT_IN_PACKAGES.includes(owner))
      .flatMap((owner) => [...(project.packages.get(owner)?.macros.keys() ?? [])])
      .some((name) => this.prefixes.includes(name.split('__')[0]!) || findInPackage(project, DBT, name));
  }

  #calledBy({ package: owner, name, definition }: FoundMacro): (FoundMacro | undefined)[] {
    const { project, nodePackage } = this;
    const dispatched = (macro: string, namespace: string | undefined): FoundMacro | undefined =>
      findDispatched(project, nodePackage, macro, namespace, () => this.prefixes);
    if (definition === undefined) return name.includes('__') ? [] : [dispatched(name, owner)];
    const code = [...definition.source.matchAll(TAGS)].slice(1).map(([, tag]) => tag ?? '');
    return [...code.join(' ').matchAll(CALLS)].map(([, macro, namespace, qualifier, called]) => {
      if (macro !== undefined) return dispatched(macro, namespace);
      return qualifier ? findInPackage(project, qualifier, called!) : findUnqualified(project, nodePackage, called!);
    });
  }
}
