import { generateKeyPairSync, randomUUID, verify } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { requireOffline } from '../offline.js';
import { Datasets, failure } from './datasets.js';
import { fieldOf, rowOf } from './values.js';
import { startZetaSql } from './zetasql.js';

const PROJECT = 'stand-in';
const LONGEST_QUERY = 1024 * 1024;
const LARGEST_REQUEST = 10 * 1024 * 1024;
const PAGE_ROWS = 500;
const POLL_MS = 2000;
const STATUSES = { notFound: 404, duplicate: 409, authError: 401, rateLimitExceeded: 403, stopped: 499 };

/** BigQuery's REST API on loopback, as far as rowgate uses it. Each job's SQL runs in ZetaSQL. */
export async function startBigQuery() {
  requireOffline();
  const zetasql = await startZetaSql();
  const datasets = new Datasets(zetasql);
  const token = randomUUID();
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const jobs = new Map();
  /** A test sets these to cause faults. `beforeJob` may wait or throw, and `dropsAnswer` may wait or cut a connection. */
  const faults = { beforeJob: undefined, dropsAnswer: undefined };
  let queue = Promise.resolve();

  function isAuthorized(header = '') {
    const [, signed, signature] = /^Bearer (.+\..+)\.(.+)$/.exec(header) ?? [];
    return signed
      ? verify('sha256', signed, publicKey, Buffer.from(signature, 'base64url'))
      : header === `Bearer ${token}`;
  }

  function insertJob(project, { jobReference = {}, configuration }) {
    const { query, useLegacySql } = configuration.query;
    if (useLegacySql !== false) throw failure('invalidQuery', 'The query would be read as legacy SQL.');
    if (query.length > LONGEST_QUERY) throw failure('invalid', 'The query is too large.');
    const { jobId = randomUUID(), location = datasets.locationOf(query, project) } = jobReference;
    if (jobs.has(jobId)) throw failure('duplicate', `Already Exists: Job ${project}:${location}.${jobId}`);
    const job = { jobReference: { projectId: project, jobId, location }, configuration, status: { state: 'RUNNING' } };
    const cancelling = new AbortController();
    const run = () => {
      const result = queue.then(async () => {
        const { signal } = cancelling;
        signal.throwIfAborted();
        let restarted: Promise<void> | undefined;
        signal.onabort = () => {
          restarted = zetasql.restart();
        };
        try {
          return await datasets.run(query, { project, location, dryRun: configuration.dryRun });
        } finally {
          signal.onabort = null;
          await restarted;
        }
      });
      queue = result.catch(() => {});
      return result;
    };
    if (configuration.dryRun) {
      return run().then(({ statementType, columns }) => ({
        ...job,
        status: { state: 'DONE' },
        statistics: { query: { statementType, schema: columns && { fields: columns.map(fieldOf) } } },
      }));
    }
    const entry = { job, cancel: () => cancelling.abort(failure('stopped', 'Job execution was cancelled')) };
    entry.done = (async () => faults.beforeJob?.(query))()
      .then(run)
      .then(
        (result) => {
          entry.result = result;
          job.status = { state: 'DONE' };
        },
        (error) => {
          const { reason = 'invalidQuery', message } = cancelling.signal.reason ?? error;
          job.status = { state: 'DONE', errorResult: { reason, message }, errors: [{ reason, message }] };
        },
      );
    jobs.set(jobId, entry);
    return job;
  }

  function findJob(id, parameters) {
    const entry = jobs.get(id);
    const location = entry?.job.jobReference.location;
    if (!entry || (parameters.get('location') ?? (location === 'EU' ? 'EU' : 'US')) !== location)
      throw failure('notFound', `Not found: Job ${id}`);
    return entry;
  }

  async function queryResults(entry, parameters) {
    await Promise.race([entry.done, once(AbortSignal.timeout(POLL_MS), 'abort')]);
    const { jobReference, status } = entry.job;
    if (status.errorResult) throw failure(status.errorResult.reason, status.errorResult.message);
    if (status.state !== 'DONE') return { jobReference, jobComplete: false };
    const { columns, rows = [] } = entry.result;
    const start = Number(parameters.get('pageToken') ?? 0);
    const end = start + Math.min(PAGE_ROWS, parameters.get('maxResults') ?? PAGE_ROWS);
    const page = rows
      .slice(start, end)
      .map((row) => rowOf(row, parameters.get('formatOptions.useInt64Timestamp') === 'true'));
    return {
      jobReference,
      jobComplete: true,
      schema: columns && { fields: columns.map(fieldOf) },
      totalRows: `${rows.length}`,
      rows: page.length > 0 ? page : undefined,
      pageToken: end < rows.length ? `${end}` : undefined,
    };
  }

  function describe(dataset, name) {
    const location = datasets.locations.get(dataset);
    if (!location) throw failure('notFound', `Not found: Dataset ${dataset}`);
    if (name === undefined) return { location };
    const table = datasets.tables.get(`${dataset}.${name}`);
    if (!table) throw failure('notFound', `Not found: Table ${dataset}.${name}`);
    const tableConstraints = table.key && { primaryKey: { columns: table.key } };
    return { type: table.type, location, schema: { fields: table.columns.map(fieldOf) }, tableConstraints };
  }

  async function answer(request) {
    const body = await text(request);
    if (!isAuthorized(request.headers.authorization))
      throw failure('authError', 'Request had invalid authentication credentials.');
    if (Buffer.byteLength(body) > LARGEST_REQUEST) throw failure('invalid', 'The request is too large.');
    const { pathname, searchParams } = new URL(request.url, 'http://127.0.0.1');
    const [project, kind, id, action, name] = pathname.split('/').slice(4).map(decodeURIComponent);
    switch (`${request.method} ${kind}`) {
      case 'POST jobs':
        if (action !== 'cancel') return insertJob(project, JSON.parse(body));
        findJob(id, searchParams).cancel();
        return { job: jobs.get(id).job };
      case 'GET jobs':
        return findJob(id, searchParams).job;
      case 'GET queries':
        return queryResults(findJob(id, searchParams), searchParams);
      case 'GET datasets':
        return describe(`${project}.${id}`, name);
      default:
        throw failure('notFound', `The stand-in has no ${request.method} ${pathname}`);
    }
  }

  const server = createServer(async (request, response) => {
    const body = await answer(request).catch(({ reason = 'invalidQuery', message }) => {
      response.statusCode = STATUSES[reason] ?? 400;
      return { error: { code: response.statusCode, message, errors: [{ reason, message }] } };
    });
    if (await faults.dropsAnswer?.(request, body)) request.socket.destroy();
    else response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const endpoint = `http://127.0.0.1:${server.address().port}`;

  return {
    project: PROJECT,
    endpoint,
    token,
    url: `bigquery://${PROJECT}?api_endpoint=${endpoint}&token=${token}`,
    /** Outside Google's own universe the driver signs its token itself, and so asks no other server for one. */
    serviceAccount: {
      type: 'service_account',
      client_email: 'tester@rowgate.test',
      private_key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
      universe_domain: 'rowgate.test',
    },
    datasets,
    faults,
    /** A table's or a view's cells as the API gives them, without the cost of a job. */
    async read(name) {
      const table = datasets.tables.get(`${PROJECT}.${name}`);
      const { columns, rows } = table.query
        ? await datasets.run(table.query, { project: PROJECT, location: 'US' })
        : table;
      return { header: columns.map((column) => column.name), rows: rows.map((row) => rowOf(row).f.map(({ v }) => v)) };
    },
    jobs: () => [...jobs.values()].map(({ job }) => job),
    async stop() {
      server.close().closeAllConnections();
      await zetasql.stop();
    },
  };
}
