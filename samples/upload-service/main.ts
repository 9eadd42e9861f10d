import { createService } from './service.js';

const { PORT = '3000', DATABASE_URL: database, RETURNS: returns = 'target/upload-service/returns' } = process.env;
if (database === undefined) throw new Error('Set DATABASE_URL, such as postgres://user@localhost/shop.');

const app = await createService({ rules: 'samples/upload-service/schema.yml', database, returns, logger: true });
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => app.close());
await app.listen({ host: '127.0.0.1', port: Number(PORT) });
