import type { Store } from '../../export/destination.js';
import { storedRows } from '../compile/result-rows.js';
import type { Compilation } from '../compile/source-table.js';
import type { Source } from '../source.js';
import type { StoreOutput } from './output.js';

/** Stored failures outside the source, whose rows are fetched on purpose. */
export function fetchedStore(source: Source, store: Store, compilation: Compilation): StoreOutput {
  return {
    holdsViews: false,
    async write(test, target) {
      const { columns, rows } = await source.query(storedRows(test, 'table', compilation));
      const table = store.table(target, columns);
      for await (const chunk of rows) {
        table.write(chunk);
        await store.room();
      }
      return table.location;
    },
    commit: (publication) => store.commit(publication),
    abort: () => store.abort(),
  };
}
