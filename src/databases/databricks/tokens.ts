import { messageOf } from '../../data/errors.js';
import { DatabaseError } from '../database.js';
import { hideSecrets } from '../url.js';
import type { DatabricksTarget } from './url.js';

const TIMEOUT_MS = 30_000;

interface Grant {
  readonly access_token?: string;
  readonly expires_in?: number;
  readonly error?: string;
  readonly error_description?: string;
}

/** The bearer token for each call: a fixed one, or a service principal's, which is renewed half-way through its life. */
export function tokenSource({ host, port, credentials }: DatabricksTarget): () => Promise<string> {
  if ('token' in credentials) return async () => credentials.token;
  const { clientId, clientSecret } = credentials;
  const basic = Buffer.from(`${clientId}:${clientSecret}`).toString('base64');
  const refusal = (reason: string, isPassing: boolean): DatabaseError =>
    new DatabaseError(`the OAuth sign-in failed: ${hideSecrets(reason, [clientSecret, basic])}`, isPassing);
  let held = { token: '', renewAt: 0 };
  return async () => {
    if (Date.now() < held.renewAt) return held.token;
    const response = await fetch(`https://${host}:${port}/oidc/v1/token`, {
      method: 'POST',
      headers: { authorization: `Basic ${basic}` },
      body: new URLSearchParams({ grant_type: 'client_credentials', scope: 'all-apis' }),
      redirect: 'error',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch((error: Error) => Promise.reject(refusal(messageOf(error.cause ?? error), true)));
    const grant = (await response.json().catch(() => ({}))) as Grant;
    if (!grant.access_token)
      throw refusal(
        grant.error_description ?? grant.error ?? `HTTP ${response.status}`,
        response.status === 429 || response.status >= 500,
      );
    held = { token: grant.access_token, renewAt: Date.now() + ((grant.expires_in ?? 0) * 1000) / 2 };
    return held.token;
  };
}
