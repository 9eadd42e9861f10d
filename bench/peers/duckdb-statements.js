// Runs statements that fill the table `invalid`, and prints its counts.
// usage: duckdb-statements.js THREADS STATEMENT...
import { connect, printCounts } from './duckdb-job.js';

const [threads, ...statements] = process.argv.slice(2);
const db = await connect(':memory:', threads);
for (const statement of statements) await db.run(statement);
await printCounts(db);
