import { it, onTestFinished } from 'vitest';
import { expectDatabaseKept, releasedFiles } from '../compatibility/released-files.js';
import { startPostgres } from './support/postgres.js';

it('an export of version 1 in PostgreSQL is appended to and replaced, and so are the failures stored there', async () => {
  const server = await startPostgres();
  onTestFinished(() => server.stop());
  const files = releasedFiles();
  await server.query(files.read('v1/postgres.sql'));
  await expectDatabaseKept(files, server.url, server.query);
});
