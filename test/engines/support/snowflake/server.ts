import { generateKeyPairSync, randomUUID, verify } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import { requireOffline } from '../offline.js';
import { type Result, Session } from './session.js';
import { FUNCTIONS, loadTranslator } from './translate.js';

export const PASSWORD = 'correct horse+battery';
export const TOKEN = 'ver:1-hint:staple';

const FIRST_ROWS = 100;
const CHUNK_ROWS = 5000;
const STATEMENT_BYTES = 1_000_000;
/** After this long, the client is told to ask for the result at another address. */
const PATIENCE_MS = 200;
/** Snowflake's defaults. */
const PARAMETERS = Object.entries({
  TIMEZONE: 'America/Los_Angeles',
  TIME_OUTPUT_FORMAT: 'HH24:MI:SS',
  BINARY_OUTPUT_FORMAT: 'HEX',
  CLIENT_STAGE_ARRAY_BINDING_THRESHOLD: 65_280,
}).map(([name, value]) => ({ name, value }));

const refusal = (code: string, message: string, sqlState?: string) => ({
  success: false,
  code,
  message,
  data: { sqlState },
});
const success = (data = {}) => ({ success: true, data });

export type SnowflakeStandIn = Awaited<ReturnType<typeof startSnowflake>>;

/** Speaks Snowflake's REST protocol on loopback, and runs each statement in DuckDB. Its one database is SHOP. */
export async function startSnowflake() {
  requireOffline();
  await loadTranslator();
  const instance = await DuckDBInstance.create(':memory:', { threads: '1', lambda_syntax: 'ENABLE_SINGLE_ARROW' });
  const setup = await instance.connect();
  await setup.run(`attach ':memory:' as SHOP; use SHOP; create schema PUBLIC; ${FUNCTIONS}`);
  const keys = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const sessions = new Map<string, Session>();
  const outcomes = new Map<string, Promise<object>>();
  const chunks = new Map<string, string>();

  const standIn = {
    privateKey: keys.privateKey,
    /** What each session signed in with, and asked for. */
    logins: [],
    /** Each request for a statement, whether it is new or sent again. */
    requests: [] as { sql: string; requestId: string }[],
    /** The next statement that matches is run, but its answer is lost. */
    loseAnswerTo: undefined as RegExp | undefined,
    /** Changes each chunk of a result on its way. */
    alterChunk: (rows: string) => rows,
    openSessions: () => sessions.size,
    /** Ends every session, as Snowflake does after four idle hours. */
    expireSessions: () => sessions.clear(),
    url: (credentials = `password=${encodeURIComponent(PASSWORD)}`) =>
      `snowflake://ann@acme-test/shop?warehouse=small&host=127.0.0.1&port=${server.address().port}&protocol=http&${credentials}`,
    async stop() {
      server.closeAllConnections();
      await once(server.close(), 'close');
      instance.closeSync();
    },
  };

  function isAuthentic({ AUTHENTICATOR, PASSWORD: password, TOKEN: token }): boolean {
    if (AUTHENTICATOR !== 'SNOWFLAKE_JWT') return token ? token === TOKEN : password === PASSWORD;
    const [header, claims, signature] = token.split('.');
    return verify('sha256', Buffer.from(`${header}.${claims}`), keys.publicKey, Buffer.from(signature, 'base64url'));
  }

  async function signIn(data, asked: URLSearchParams) {
    if (!isAuthentic(data)) return refusal('390100', `Incorrect credentials: ${data.PASSWORD ?? data.TOKEN}.`);
    standIn.logins.push({ ...data, ...Object.fromEntries(asked) });
    const connection = await instance.connect();
    await connection.run("use SHOP.PUBLIC; set timezone = 'America/Los_Angeles'");
    const named = (key: string) => asked.get(key)?.toUpperCase();
    // A name that is not there is no error, and leaves the session without one.
    if (named('databaseName') === 'SHOP')
      await connection.run("set variable database = 'SHOP'; set variable schema = 'PUBLIC'");
    if (named('warehouse') === 'SMALL') await connection.run("set variable warehouse = 'SMALL'");
    const token = randomUUID();
    sessions.set(token, new Session(connection));
    return success({
      token,
      masterToken: token,
      validityInSeconds: 3600,
      masterValidityInSeconds: 14_400,
      parameters: PARAMETERS,
    });
  }

  function inChunks({ rowset, ...result }: Result) {
    const listed = [];
    for (let start = FIRST_ROWS; start < rowset.length; start += CHUNK_ROWS) {
      const [path, rows] = [`/chunks/${result.queryId}/${start}`, rowset.slice(start, start + CHUNK_ROWS)];
      chunks.set(path, JSON.stringify(rows).slice(1, -1));
      listed.push({ url: `http://127.0.0.1:${server.address().port}${path}`, rowCount: rows.length });
    }
    const counts = { total: rowset.length, returned: rowset.length };
    return success({
      ...result,
      ...counts,
      rowset: rowset.slice(0, FIRST_ROWS),
      chunks: listed,
      version: 1,
      parameters: PARAMETERS,
    });
  }

  async function execute(session: Session, sql: string) {
    try {
      if (Buffer.byteLength(sql) > STATEMENT_BYTES) throw new Error('The statement is too long.');
      return inChunks(await session.run(sql));
    } catch ({ message }) {
      if (/^INTERRUPT/.test(message)) return refusal('000604', 'SQL execution canceled', '57014');
      return refusal('001003', message.replaceAll('^', ''), '42000');
    }
  }

  function outcomeOf(requestId: string) {
    const later = { ...success({ getResultUrl: `/queries/${requestId}/result` }), code: '333333' };
    return Promise.race([outcomes.get(requestId), sleep(PATIENCE_MS, later)]);
  }

  /** Undefined drops the connection. */
  async function answer({ pathname, searchParams }: URL, token: string, body): Promise<object | string | undefined> {
    if (pathname === '/session/v1/login-request') return signIn(body.data, searchParams);
    if (chunks.has(pathname)) return standIn.alterChunk(chunks.get(pathname));
    const session = sessions.get(token);
    if (!session) return refusal('390111', 'Session no longer exists.');
    if (pathname.endsWith('/result')) return outcomeOf(pathname.split('/')[2]);
    if (pathname.endsWith('/abort-request')) session.connection.interrupt();
    if (pathname === '/session' && sessions.delete(token)) session.connection.interrupt();
    if (pathname !== '/queries/v1/query-request') return success();

    const requestId = searchParams.get('requestId');
    standIn.requests.push({ sql: body.sqlText, requestId });
    if (!outcomes.has(requestId)) outcomes.set(requestId, execute(session, body.sqlText));
    if (!standIn.loseAnswerTo?.test(body.sqlText)) return outcomeOf(requestId);
    standIn.loseAnswerTo = undefined;
    await outcomes.get(requestId);
    return undefined;
  }

  const server = createServer(async (request, response) => {
    const bytes = await buffer(request);
    const body = `${request.headers['content-encoding'] === 'gzip' && bytes[0] === 0x1f ? gunzipSync(bytes) : bytes}`;
    const token = request.headers.authorization?.split('"')[1];
    const reply = await answer(new URL(request.url, 'http://127.0.0.1'), token, JSON.parse(body || '{}'));
    if (reply === undefined) response.destroy();
    else if (typeof reply === 'string') response.end(reply);
    else response.setHeader('content-type', 'application/json').end(JSON.stringify(reply));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return standIn;
}
