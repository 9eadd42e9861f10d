import { describeFileLine } from '../../rules/file-line.js';
import { TableArgument } from '../../rules/rule.js';
import type { CalledTable, TableCall } from '../../rules/template.js';
import { type Declaration, undeclaredTable } from './declarations.js';
import type { LoadContext } from './project.js';

/** Gives each declared table a unique name in the suite, and resolves `ref()` and `source()` to those names. */
export class DeclaredTables {
  /** Keyed by name in the suite. An undeclared table is added when something first refers to it. */
  readonly tables = new Map<string, Declaration>();
  readonly #sourceTables = new Map<string, string>();
  readonly #latestVersions = new Map<string, string>();

  constructor(
    declarations: readonly Declaration[],
    private readonly context: LoadContext,
  ) {
    const uses = new Map(
      [...context.project.nodes.keys()].map((name) => [name, new Set<string | undefined>([undefined])]),
    );
    for (const { name, source } of declarations) uses.set(name, (uses.get(name) ?? new Set()).add(source));
    for (const declaration of declarations) {
      const { name, source, latestOf } = declaration;
      // A source's table often shares its name with the model that is built from it.
      const unique = source !== undefined && uses.get(name)!.size > 1 ? `${source}.${name}` : name;
      if (source !== undefined) this.#sourceTables.set(`${source}.${name}`, unique);
      if (latestOf !== undefined) this.#latestVersions.set(latestOf, unique);
      this.#add(unique, declaration);
    }
  }

  readonly tableFor = ({ name, source, version }: TableCall): CalledTable =>
    this.called((source === undefined ? this.ref(name, version) : this.source(source, name)).table);

  /** @param table Its name in the suite. */
  called(table: string): CalledTable {
    const { name, relation = { name } } = this.tables.get(table)!;
    return { table, path: relation };
  }

  ref(name: string, version: string | undefined): TableArgument {
    return this.#resolve(version === undefined ? (this.#latestVersions.get(name) ?? name) : `${name}_v${version}`);
  }

  source(source: string, name: string): TableArgument {
    const declared = this.#sourceTables.get(`${source}.${name}`);
    if (declared !== undefined) return new TableArgument(declared);
    // An undeclared source must not be mistaken for another source's table of that name.
    return this.#resolve(this.tables.get(name)?.source === undefined ? name : `${source}.${name}`);
  }

  #resolve(name: string): TableArgument {
    if (!this.tables.has(name)) this.tables.set(name, undeclaredTable(name, this.context));
    return new TableArgument(name);
  }

  #add(name: string, declaration: Declaration): void {
    const earlier = this.tables.get(name);
    if (earlier?.enabled && declaration.enabled) {
      const complaint = `'${name}' is already described at ${describeFileLine(earlier.entry.place)}. Merge the two entries.`;
      this.context.read.problems.mistake(declaration.entry.place, complaint);
    }
    if (!earlier?.enabled) this.tables.set(name, declaration);
  }
}
