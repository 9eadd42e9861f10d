import { explained, refuseBadName } from '../../export/database/catalog.js';
import type { Catalog } from '../catalog.js';
import { storedRows } from '../compile/result-rows.js';
import { qualify } from '../compile/source-table.js';
import type { Source } from '../source.js';
import type { StoreOutput } from './output.js';
import { createSchema, drop } from './relations.js';

/** Stored failures as the source's own tables and views. */
export function openStoreInSource(source: Source, { home, compilation }: Catalog): StoreOutput {
  const { dialect } = source;
  const schemas = new Set<string>();
  source.excludeOtherWriters();
  return {
    holdsViews: true,
    check({ schema, table }) {
      refuseBadName(source, schema, "Change --schema, or the test's schema.");
      refuseBadName(source, table, 'Give the test another alias.');
    },
    async write(test, target) {
      const table = { catalog: home.catalog, schema: target.schema, name: target.table };
      try {
        if (!schemas.has(table.schema)) await createSchema(source, table);
        schemas.add(table.schema);
        await drop(source, table);
        await source.execute(
          `CREATE ${target.kind.toUpperCase()} ${qualify(table, table.name, dialect)} AS ${storedRows(test, target.kind, compilation)}`,
        );
        return target;
      } catch (error) {
        throw explained(error, `${table.schema}.${table.name} in ${source.label}`);
      }
    },
  };
}
