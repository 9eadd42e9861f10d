import { addTo } from '../../data/groups.js';
import type { TableResolver } from '../../jinja/dbt/load-stage.js';
import { describeFileLine } from '../../rules/file-line.js';
import type { CalledTable, TableCall } from '../../rules/template.js';
import { type Declaration, declarationsIn, type Package, undeclaredTable } from './declarations.js';
import type { LoadContext, Project } from './project.js';

/** A table of some package. One that no properties file describes is read only when it is asked for. */
interface Slot {
  readonly owner: Project;
  /** Its name in the suite. */
  readonly table: string;
  declaration: Declaration | (() => Declaration);
}

/** Gives each table of a project and its packages a unique name, and resolves `ref()` and `source()` to those names. */
export class DeclaredTables {
  /** The suite's tables, by name. An undeclared one is added when a test first refers to it. */
  readonly tables = new Map<string, Declaration>();
  readonly #slots: Slot[] = [];
  /** By `name`, `name_v2` or `source.name`: the project's own table first, then the packages'. */
  readonly #refs = new Map<string, Slot[]>();
  readonly #sources = new Map<string, Slot[]>();
  readonly #root: LoadContext;

  /** @param complete Gives a table's final form, as by dbt's manifest. */
  constructor(
    packages: readonly Package[],
    private readonly complete: (declaration: Declaration) => Declaration,
  ) {
    this.#root = packages[0]!.context;
    const declarations = withoutRepeats(declarationsIn(packages)).map(complete);
    const taken = new Set<string>();
    const names = new Map<Declaration, string>();
    for (const { context } of packages) {
      const owner = context.project;
      const add = (
        wanted: string,
        declaration: Slot['declaration'],
        index: Map<string, Slot[]>,
        keys: string[],
      ): string => {
        const slot = { owner, table: taken.has(wanted) ? `${owner.name}.${wanted}` : wanted, declaration };
        for (const key of keys) addTo(index, key, slot);
        this.#slots.push(slot);
        taken.add(slot.table);
        return slot.table;
      };
      const own = declarations.filter((each) => each.owner === owner);
      const described = new Set(own.flatMap(({ file }) => file?.name ?? []));
      const uses = new Map([...owner.nodes.keys()].map((name) => [name, new Set<string | undefined>([undefined])]));
      for (const { name, source } of own) uses.set(name, (uses.get(name) ?? new Set()).add(source));
      for (const each of own) {
        const { name, refName, source, version, latestVersion } = each;
        const qualified = `${source}.${name}`;
        names.set(
          each,
          source === undefined
            ? add(name, each, this.#refs, version !== undefined && version === latestVersion ? [name, refName] : [name])
            : // A source's table often shares its name with the model that is built from it.
              add(uses.get(name)!.size > 1 ? qualified : name, each, this.#sources, [qualified]),
        );
      }
      for (const name of owner.nodes.keys())
        if (!described.has(name)) add(name, () => complete(undeclaredTable(name, context)), this.#refs, [name]);
    }
    for (const declaration of declarations) this.tables.set(names.get(declaration)!, declaration);
  }

  /** The name of the table that a call means, which from now on is one of the suite's. */
  resolve(call: TableCall, from: Project): string {
    const slot = this.#find(call, from);
    const name = slot?.table ?? this.#nameOfUnknown(call);
    if (!this.tables.has(name))
      this.tables.set(name, slot ? declarationOf(slot) : this.complete(undeclaredTable(name, this.#root)));
    return name;
  }

  resolverFor(from: Project): TableResolver {
    return (call) => this.called(this.resolve(call, from));
  }

  /** @param table Its name in the suite. */
  called(table: string): CalledTable {
    const { name, relation = { name } } = this.tables.get(table)!;
    return { table, path: relation };
  }

  /** The table that a call means, if the project has it. The suite stays as it is. */
  lookUp(call: TableCall, from: Project): Declaration | undefined {
    const slot = this.#find(call, from);
    return slot && declarationOf(slot);
  }

  /** Every table of the project and its packages, whether a test reads it or not. */
  all(): { table: string; declaration: Declaration }[] {
    return this.#slots.map((slot) => ({ table: slot.table, declaration: declarationOf(slot) }));
  }

  /** As in dbt: an enabled table before a disabled one, and the project's before the caller's before any other. */
  #find({ name, source, package: inPackage, version }: TableCall, from: Project): Slot | undefined {
    const namesakes =
      source === undefined
        ? this.#refs.get(version === undefined ? name : `${name}_v${version}`)
        : this.#sources.get(`${source}.${name}`);
    const slots = namesakes?.filter(({ owner }) => inPackage === undefined || owner.name === inPackage) ?? [];
    if (slots.length < 2) return slots[0];
    const rank = (slot: Slot): number =>
      (declarationOf(slot).enabled ? 0 : 3) + (slot.owner.parent === undefined ? 0 : slot.owner === from ? 1 : 2);
    return slots.toSorted((a, b) => rank(a) - rank(b))[0];
  }

  #nameOfUnknown({ name, source, package: inPackage, version }: TableCall): string {
    const plain = version === undefined ? name : `${name}_v${version}`;
    // It must not be mistaken for another source's table, or another package's model, of that name.
    if (source !== undefined) return this.tables.get(plain)?.source === undefined ? plain : `${source}.${plain}`;
    return inPackage !== undefined && this.#refs.has(plain) ? `${inPackage}.${plain}` : plain;
  }
}

function declarationOf(slot: Slot): Declaration {
  if (typeof slot.declaration === 'function') slot.declaration = slot.declaration();
  return slot.declaration;
}

/** A table may be described twice only if one of the two is disabled. */
function withoutRepeats(declarations: readonly Declaration[]): Declaration[] {
  const kept = new Map<string, Declaration>();
  for (const declaration of declarations) {
    const { owner, source, name, entry, enabled, context } = declaration;
    const key = JSON.stringify([owner.name, source, name]);
    const earlier = kept.get(key);
    if (earlier?.enabled && enabled) {
      const complaint = `'${name}' is already described at ${describeFileLine(earlier.entry.place)}. Merge the two entries.`;
      context.read.problems.mistake(entry.place, complaint);
    }
    if (!earlier?.enabled) kept.set(key, declaration);
  }
  return [...kept.values()];
}
