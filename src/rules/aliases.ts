import type { Aliases } from '../data/aliases.js';
import { looseName, matchColumn } from '../data/column-names.js';
import { RowgateError } from '../data/errors.js';
import type { Table } from './suite.js';

const known = new WeakMap<Table, Aliases | undefined>();

/** Those of the rules and those of `--alias`. Undefined if there are none. Throws if a name could mean two columns. */
export function aliasesOf(table: Table): Aliases | undefined {
  if (!known.has(table)) known.set(table, gatherAliases(table));
  return known.get(table);
}

function gatherAliases({ name: table, columns, reading }: Table): Aliases | undefined {
  const lists = [
    ...columns.flatMap(({ name, aliases }) => (aliases?.length ? [[name, aliases] as const] : [])),
    ...Object.entries(reading.aliases ?? {}),
  ];
  if (lists.length === 0) return undefined;
  const declaredAs = (name: string): string | undefined => columns[matchColumn(name, columns)[0] ?? -1]?.name;
  const aliases = new Map<string, string>();
  for (const [given, others] of lists) {
    const column = declaredAs(given) ?? given;
    for (const alias of [column, others].flat()) {
      const rival = aliases.get(looseName(alias)) ?? declaredAs(alias) ?? column;
      if (rival !== column) {
        throw new RowgateError(
          `In ${table}, '${alias}' is a name of both '${rival}' and '${column}'. Remove it from the aliases of one.`,
          { code: 'RULES_INVALID' },
        );
      }
      aliases.set(looseName(alias), column);
    }
  }
  return aliases;
}
