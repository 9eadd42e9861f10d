import { messageOf } from '../../data/errors.js';
import { DatabaseError, requireDriver } from '../database.js';
import { hideSecrets } from '../url.js';
import type { BigQueryTarget } from './url.js';

/** The driver has a timeout of its own, which its HTTP library ignores. */
const DEADLINE_MS = 180_000;

/** Without it, a table that is kept in Google Sheets can't be read. */
const DRIVE_SCOPE = 'https://www.googleapis.com/auth/drive';

/** What is used of @google-cloud/bigquery. */
interface Driver {
  BigQuery: new (
    options: object,
  ) => {
    readonly authClient: { getRequestHeaders(): Promise<unknown> };
    request(options: object, callback: (error: ApiError | null, body: unknown) => void): void;
  };
}

interface ApiError extends Error {
  readonly code?: number | string;
  readonly errors?: readonly { readonly reason?: string; readonly message?: string }[];
}

export interface ApiRequest {
  /** After the project's own path. */
  readonly path: readonly string[];
  /** Default: the one that runs the jobs. */
  readonly project?: string;
  readonly parameters?: Readonly<Record<string, string | number | boolean | undefined>>;
  /** Makes it a POST. */
  readonly body?: object;
}

/** BigQuery's answer to a request that it did not carry out. */
export class Refusal extends DatabaseError {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export function isRefusal(error: unknown, status: number): error is Refusal {
  return error instanceof Refusal && error.status === status;
}

export type Api = <Answer>(request: ApiRequest) => Promise<Answer>;

/**
 * BigQuery's REST API through the official driver, which signs each request, and repeats one that gets no answer or a
 * passing error. Its methods for queries are not used, since they turn numbers and times into JavaScript's.
 */
export async function openApi({ executionProject, endpoint, key, token, label }: BigQueryTarget): Promise<Api> {
  const { BigQuery } = await requireDriver<Driver>('BigQuery', '@google-cloud/bigquery', 8);
  const client = new BigQuery({
    projectId: executionProject,
    apiEndpoint: endpoint,
    scopes: [DRIVE_SCOPE],
    credentials: key,
    authClient: token && { getRequestHeaders: async () => new Headers({ authorization: `Bearer ${token}` }) },
  });
  const secrets = [token, ...['private_key', 'client_secret', 'refresh_token'].map((name) => key?.[name]?.toString())];

  // Without credentials the driver would send its requests unsigned.
  await withinDeadline(client.authClient.getRequestHeaders()).catch((error: unknown) => {
    const cause = hideSecrets(messageOf(error), secrets).replace(/Unexpected token.*JSON/s, 'it is not JSON');
    const remedy = key ? '' : ' Give keyfile or token in the URL, or run: gcloud auth application-default login';
    throw new DatabaseError(`Can't sign in to ${label}: ${cause.replace(/\.?$/, '.')}${remedy}`, true);
  });

  const toDatabaseError = ({ code, errors, message }: ApiError): DatabaseError => {
    const shown = hideSecrets(errors?.[0]?.message ?? message, secrets);
    const isAnswer = typeof code === 'number' && code < 500 && code !== 401 && code !== 408;
    return isAnswer ? new Refusal(shown, code) : new DatabaseError(shown, true);
  };

  return <Answer>({ path, project, parameters, body }: ApiRequest) => {
    const options = {
      method: body ? 'POST' : 'GET',
      uri: path.map(encodeURIComponent).join('/'),
      projectId: project,
      qs: parameters,
      // The driver replaces {{projectId}} in every string that it can reach, and so would alter a user's text.
      json: body && { toJSON: () => body },
    };
    return withinDeadline(
      new Promise<Answer>((resolve, reject) =>
        client.request(options, (error, answer) => {
          if (error) reject(toDatabaseError(error));
          else if (typeof answer === 'object' && answer !== null) resolve(answer as Answer);
          else reject(new DatabaseError("the answer is not BigQuery's, or was cut short", true));
        }),
      ),
    );
  };
}

function withinDeadline<T>(answer: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const late = new DatabaseError(`BigQuery gave no answer in ${DEADLINE_MS / 1000} seconds`, true);
    const timer = setTimeout(reject, DEADLINE_MS, late);
    answer.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
