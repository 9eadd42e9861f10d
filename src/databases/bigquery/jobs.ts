import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ConnectOptions, DatabaseError } from '../database.js';
import { type Api, isRefusal } from './api.js';
import type { ApiRow, Field } from './fields.js';
import type { BigQueryTarget } from './url.js';

const PAGE_ROWS = 10_000;
const RETRY_DELAYS_MS = [1000, 4000, 10_000, 30_000];
const LONGEST_LABEL = 63;

interface JobReference {
  readonly jobId: string;
  readonly location?: string | undefined;
}

interface Job {
  readonly jobReference: JobReference;
  readonly status: { readonly errorResult?: JobError };
  readonly statistics?: { readonly query?: { readonly statementType?: string } };
}

interface JobError {
  readonly reason: string;
  readonly message: string;
}

export interface ResultPage {
  readonly jobReference: JobReference;
  readonly jobComplete: boolean;
  readonly schema?: { readonly fields?: readonly Field[] };
  readonly rows?: readonly ApiRow[];
  readonly pageToken?: string;
}

/** A statement on its way, which has a job once BigQuery has taken it. */
interface Running {
  readonly cancelling: AbortController;
  job?: JobReference;
}

/** Runs each statement as a job. BigQuery takes a job's id only once, so a repeated request can't run it twice. */
export class Jobs {
  private readonly running = new Set<Running>();
  private readonly labels: Readonly<Record<string, string | undefined>>;

  constructor(
    private readonly api: Api,
    private readonly target: BigQueryTarget,
    tag: ConnectOptions['tag'],
  ) {
    this.labels = {
      app: 'rowgate',
      configuration_id: label(tag?.configurationId),
      processing_id: label(tag?.processingId),
    };
  }

  /**
   * Waits for the statement to end, and gives the first page of its result.
   * @param location Without one, BigQuery takes that of the datasets that the statement names.
   */
  async run(sql: string, location = this.target.location): Promise<ResultPage> {
    const running: Running = { cancelling: new AbortController() };
    this.running.add(running);
    try {
      for (let attempt = 0; ; attempt++) {
        const outcome = await this.attempt(sql, location, running);
        if ('jobComplete' in outcome) return outcome;
        const delay = isPassing(outcome) ? RETRY_DELAYS_MS[attempt] : undefined;
        const again = delay && (await sleep(delay, true, running.cancelling).catch(() => false));
        if (!again) throw new DatabaseError(outcome.message);
      }
    } finally {
      this.running.delete(running);
    }
  }

  /** BigQuery waits up to ten seconds for an unfinished job before it answers. */
  page({ jobId, location }: JobReference, pageToken?: string): Promise<ResultPage> {
    // By default a timestamp comes as a float, which is too short for its microseconds.
    const parameters = { location, pageToken, maxResults: PAGE_ROWS, 'formatOptions.useInt64Timestamp': true };
    return this.api({ path: ['queries', jobId], parameters });
  }

  /** What kind of statement it is, such as SELECT or SCRIPT. Nothing is run or billed. */
  async statementType(sql: string): Promise<string | undefined> {
    const configuration = { ...this.configuration(sql), dryRun: true };
    const jobReference = { projectId: this.target.executionProject, location: this.target.location };
    const job = await this.api<Job>({ path: ['jobs'], body: { jobReference, configuration } });
    return job.statistics?.query?.statementType;
  }

  /** A job may still finish first, so `run` goes on waiting for what BigQuery says of it. */
  async cancel(): Promise<void> {
    for (const { cancelling } of this.running) cancelling.abort();
    await Promise.all([...this.running].map(({ job }) => job && this.stop(job)));
  }

  private async attempt(sql: string, location: string | undefined, running: Running): Promise<ResultPage | JobError> {
    const job = await this.insert(sql, { jobId: `rowgate_${randomUUID()}`, location });
    running.job = job;
    if (running.cancelling.signal.aborted) await this.stop(job);
    try {
      for (;;) {
        const page = await this.page(job);
        if (page.jobComplete) return page;
      }
    } catch (error) {
      // The error may be the request's own. Only the job's status proves that the statement had no effect.
      const asked = this.api<Job>({ path: ['jobs', job.jobId], parameters: { location: job.location } });
      const failure = (await asked.catch(() => undefined))?.status.errorResult;
      if (failure) return failure;
      throw new DatabaseError(`${(error as Error).message} (job ${job.jobId})`, true);
    }
  }

  private async insert(sql: string, job: JobReference): Promise<JobReference> {
    const jobReference = { ...job, projectId: this.target.executionProject };
    try {
      const body = { jobReference, configuration: this.configuration(sql) };
      return (await this.api<Job>({ path: ['jobs'], body })).jobReference;
    } catch (error) {
      if (!isRefusal(error, 409) || !error.message.includes(job.jobId)) throw error;
      // The first request had arrived after all. Only this message tells where its job runs.
      return { ...job, location: job.location ?? /:([\w-]+)\.rowgate_/.exec(error.message)?.[1] };
    }
  }

  private async stop({ jobId, location }: JobReference): Promise<void> {
    await this.api({ path: ['jobs', jobId, 'cancel'], parameters: { location }, body: {} }).catch(() => {});
  }

  private configuration(query: string): object {
    const { maximumBytesBilled } = this.target;
    return { labels: this.labels, query: { query, useLegacySql: false, maximumBytesBilled } };
  }
}

/** A failed statement changes nothing, so one that failed through no fault of its own can run again, as a new job. */
function isPassing({ reason, message }: JobError): boolean {
  return /^(?:job)?(?:rateLimitExceeded|backendError)$/i.test(reason) || /due to concurrent update/.test(message);
}

function label(text: string | undefined): string | undefined {
  return text
    ?.toLowerCase()
    .replaceAll(/[^a-z\d_-]/g, '_')
    .slice(0, LONGEST_LABEL);
}
