import Fastify, { type FastifyInstance } from 'fastify';
import { type FailedRule, openGate } from 'rowgate';
import { rules } from './rules.js';

const BODY_BYTES = 8 * 2 ** 20;

export interface ServiceOptions {
  /** Of the export: a directory, or a PostgreSQL URL. */
  readonly destination: string;
  /** Gets each request's valid lines, as they were sent. */
  load(lines: readonly string[]): void | Promise<void>;
  readonly logger?: boolean;
}

export async function createService({ destination, load, logger = false }: ServiceOptions): Promise<FastifyInstance> {
  const app = Fastify({ logger, bodyLimit: BODY_BYTES });
  const positions = new WeakMap<object, string>();
  // A client may send anything, so these records are not yet of the rules' type.
  const orders = openGate<object | string>(rules, {
    window: '1m',
    horizon: '1h',
    position: (order) => (typeof order === 'object' ? positions.get(order) : undefined),
    export: destination,
    exportName: 'orders',
    onResult: ({ processing_id, status, tables }) => app.log.info({ processing_id, status, tables }, 'window ended'),
  });
  app.addHook('onClose', () => orders.close());
  await orders.ready();

  app.removeAllContentTypeParsers();
  app.addContentTypeParser(['application/jsonl', 'application/x-ndjson'], { parseAs: 'string' }, (_, body, done) =>
    done(null, body),
  );

  app.post<{ Body: string | undefined }>('/orders', async (request, reply) => {
    const lines = (request.body ?? '')
      .split('\n')
      .map((text, at) => ({ text, line: at + 1 }))
      .filter(({ text }) => text.trim() !== '');
    // A client that retries under the same key is not sending duplicates.
    const key = request.headers['idempotency-key'];
    const records = lines.map(({ text, line }) => {
      const record = parse(text);
      if (key !== undefined && typeof record === 'object') positions.set(record, `${key}:${line}`);
      return record;
    });

    const checked = await orders.check(records);
    // A record that is held back without a failure has no row in the export, so the client must send it again.
    const undecided = checked.find(({ valid, failures }) => !valid && !failures.some(isError));
    if (undecided) return reply.code(503).send({ errors: undecided.errors });
    const accepted = lines.filter((_, at) => checked[at]?.valid);
    await load(accepted.map(({ text }) => text));
    const rejections = checked.flatMap(({ valid, failures }, at) =>
      valid ? [] : [{ line: lines[at]?.line, reasons: failures.map(({ EXPLANATION }) => EXPLANATION) }],
    );
    return { accepted: accepted.length, rejected: rejections.length, rejections };
  });

  app.get('/metrics', async () => orders.counters());
  return app;
}

function isError({ SEVERITY }: FailedRule): boolean {
  return SEVERITY === 'error';
}

/** A line that is no JSON object stays text, which the gate rejects and exports as it is. */
function parse(text: string): object | string {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null ? value : text;
  } catch {
    return text;
  }
}
