import { expect, test, vi } from 'vitest';
import { connect } from '../../src/databases/registry.js';

// A driver whose token is refused, either when a statement is sent or while it is waited for.
vi.mock('../../src/databases/database.js', async (original) => {
  const refuse = () => Promise.reject(Object.assign(new Error('Unauthorized'), { statusCode: 401 }));
  const done = async () => {};
  const executeStatement = async (sql) =>
    sql === 'when sent' ? refuse() : { finished: sql === 'while running' ? refuse : done, close: done };
  class DBSQLClient {
    connect = done;
    openSession = async () => ({ executeStatement });
  }
  return {
    ...(await original()),
    requireDriver: async () => ({ DBSQLClient }),
    currentPlace: async () => ({ catalog: 'main' }),
  };
});

test.each([
  ['when sent', false],
  ['while running', true],
])('may a statement whose token is refused %s still take effect: %s', async (sql, connectionLost) => {
  const database = await connect('databricks://localhost/sql/1.0/warehouses/abc?token=t');
  await expect(database.execute(sql)).rejects.toMatchObject({
    message: expect.stringContaining('401'),
    connectionLost,
  });
});
