import { randomUUID } from 'node:crypto';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import Fastify, { type FastifyInstance } from 'fastify';
import { loadRules, RowgateError, runTests, type Summary } from 'rowgate';

const BODY_BYTES = 20 * 2 ** 20;
const WORKBOOK = 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet';

export interface ServiceOptions {
  readonly rules: string;
  /** A URL such as `postgres://user@host/db`. */
  readonly database: string;
  /** The folder for the workbooks that go back to their senders. */
  readonly returns: string;
  readonly logger?: boolean;
}

export async function createService(options: ServiceOptions): Promise<FastifyInstance> {
  const { database, returns, logger = false } = options;
  const rules = await loadRules(options.rules);
  const pathOf = (id: string): string => join(returns, `${id}.xlsx`);

  // A run reads the loaded keys when it starts, so uploads take turns.
  let queue: Promise<unknown> = Promise.resolve();
  function load(file: Buffer, id: string): Promise<{ summary: Summary }> {
    const run = queue.then(() =>
      runTests({
        rules,
        stdin: Readable.from([file]),
        valid: database,
        allowPartial: true,
        accepted: database,
        rejectedKeys: 'free',
        invalid: pathOf(id),
      }),
    );
    queue = run.catch(() => {});
    return run;
  }

  const app = Fastify({ logger, bodyLimit: BODY_BYTES });
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));

  app.post<{ Body: Buffer | undefined }>('/prices', async (request, reply) => {
    const id = randomUUID();
    try {
      const { status, tables, notices } = (await load(request.body ?? Buffer.alloc(0), id)).summary;
      const isAllLoaded = status === 'pass' || status === 'warn';
      if (isAllLoaded) await rm(pathOf(id));
      return { status, records: tables[0]?.records, notices, toCorrect: isAllLoaded ? null : `/returns/${id}` };
    } catch (error) {
      if (error instanceof RowgateError && error.code.startsWith('INPUT_'))
        return reply.code(422).send({ error: error.message });
      // Any other error is ours, and its message is not for the sender.
      request.log.error(error);
      return reply.code(500).send({ error: 'Nothing was loaded. The reason is in our log.' });
    }
  });

  const params = { type: 'object', properties: { id: { type: 'string', format: 'uuid' } } };
  app.get<{ Params: { id: string } }>('/returns/:id', { schema: { params } }, async (request, reply) => {
    const workbook = await readFile(pathOf(request.params.id)).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') throw error;
    });
    if (!workbook) return reply.callNotFound();
    return reply.type(WORKBOOK).header('content-disposition', 'attachment; filename="to-correct.xlsx"').send(workbook);
  });

  return app;
}
