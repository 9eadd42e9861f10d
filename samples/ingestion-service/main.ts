// usage: [PORT=3000] [EXPORT=DIRECTORY|postgres://…] [ACCEPTED=FILE] node target/service/main.js
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { createService } from './service.js';

const { PORT = '3000', EXPORT = 'target/service/invalid/', ACCEPTED = 'target/service/orders.jsonl' } = process.env;

mkdirSync(dirname(ACCEPTED), { recursive: true });
const load = (lines: readonly string[]): void =>
  appendFileSync(ACCEPTED, lines.map((line) => `${line}\n`).join(''), { flush: true });
const app = await createService({ destination: EXPORT, load, logger: true });
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => app.close());
await app.listen({ host: '127.0.0.1', port: Number(PORT) });
