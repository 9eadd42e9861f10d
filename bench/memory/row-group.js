// A Parquet file that is one row group. DuckDB puts up to 100 MB in each of its pages.
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { dataset, workload } from '../datasets.js';
import { memoryCase } from '../memory-case.js';
import { COLUMNS } from '../workload/job.js';

export default memoryCase({
  size: 20_000_000,
  async command(rows) {
    const source = await workload(rows);
    const { directory, planted } = await dataset(`orders-${rows}-one-row-group`, async (folder) => {
      const instance = await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' });
      const database = await instance.connect();
      await database.run(`copy (from read_csv('${source.directory}/order_lines.csv', columns = ${COLUMNS}))
        to '${folder}/order_lines.parquet' (row_group_size ${rows * 2})`);
      database.closeSync();
      instance.closeSync();
      return source.expected;
    });
    const inputs = [join(directory, 'order_lines.parquet'), join(source.directory, 'customers.csv')];
    return { inputs, rules: 'bench/workload/schema.yml', expected: planted };
  },
});
