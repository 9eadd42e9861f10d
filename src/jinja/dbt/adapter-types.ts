/** The kind of database for which a template is rendered, as dbt knows it. */
export interface AdapterType {
  readonly name: string;
  /** What `adapter.dispatch` puts before a macro's name, in the order tried. */
  readonly prefixes: readonly string[];
  readonly onFiles: boolean;
}

/** An adapter takes the macros of the one that it is built on. */
const PARENTS: ReadonlyMap<string, string> = new Map([
  ['redshift', 'postgres'],
  ['databricks', 'spark'],
  ['iomete', 'spark'],
]);

/** @param name A target's type, or the name of a dialect. */
export function adapterType(name: string): AdapterType {
  const [own = name] = name.split('-');
  return { name: own, prefixes: [own, PARENTS.get(own) ?? [], 'default'].flat(), onFiles: false };
}

/** Files are tested in DuckDB, which there stands in for PostgreSQL too. */
export const FILES: AdapterType = { name: 'duckdb', prefixes: ['duckdb', 'postgres', 'default'], onFiles: true };

/** Until a run starts, a target of type duckdb may mean files. */
export function adapterAtLoad(type: string): AdapterType {
  return type === FILES.name ? FILES : adapterType(type);
}
