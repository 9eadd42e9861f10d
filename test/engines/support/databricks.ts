import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import { createRequire } from 'node:module';
import { buffer } from 'node:stream/consumers';
import tls from 'node:tls';
import { vi } from 'vitest';
import { selfSigned } from '../../support/certificate.js';
import { requireOffline } from './offline.js';

export const TOKEN = 'dapi-0123+secret';
export const PRINCIPAL = { client_id: 'principal', client_secret: 'dose-4567-secret' };
export const WAREHOUSE = '/sql/1.0/warehouses/abc123';
export const CLUSTER = '/sql/protocolv1/o/42/0101-abc';

const HIVE_PROTOCOL = 9;
const COLUMN_BASED = 1;

/**
 * A workspace's front door, before a real Spark. It checks credentials, and passes a warehouse's calls to the Thrift
 * server and a cluster's to Spark Connect. It changes no SQL and no row. This process trusts it until `stop`.
 */
export async function startWorkspace(spark, folder) {
  requireOffline();
  const { key, certificate } = selfSigned(folder);
  const cert = readFileSync(certificate);
  const { createSecureContext } = tls;
  const trust = vi
    .spyOn(tls, 'createSecureContext')
    .mockImplementation((options) => createSecureContext({ ...options, ca: cert }));

  const thrift = thriftCodec();
  const tokens = new Set([TOKEN]);
  const cluster = connect(spark.url.replace('sc:', 'http:'));
  const workspace = {
    /** The headers of each call to a cluster, and the configuration of each warehouse session. */
    seen: [],
    /** Given a statement or the name of another call, it may give an HTTP status to answer with, or what to await before the answer is lost. */
    fault: () => undefined,
    stop() {
      trust.mockRestore();
      cluster.destroy();
      server.close();
    },
  };

  async function grant(request, response) {
    const form = new URLSearchParams(String(await buffer(request)));
    const isKnown = request.headers.authorization === `Basic ${btoa(Object.values(PRINCIPAL).join(':'))}`;
    if (!isKnown || form.get('grant_type') !== 'client_credentials' || form.get('scope') !== 'all-apis')
      return response
        .writeHead(401)
        .end(JSON.stringify({ error_description: `unknown: ${request.headers.authorization}` }));
    const token = `granted-${tokens.size}`;
    tokens.add(token);
    response.end(JSON.stringify({ access_token: token, expires_in: 3600 }));
  }

  async function toWarehouse(request, response) {
    let body = await buffer(request);
    const { method, struct } = thrift.read(body, 'Req');
    const fault = workspace.fault(struct.statement ?? method);
    if (typeof fault === 'number') return response.writeHead(fault).end();
    if (method === 'OpenSession') {
      workspace.seen.push(struct.configuration);
      // A warehouse substitutes no variables.
      const configuration = { 'set:hiveconf:spark.sql.variable.substitute': 'false' };
      body = thrift.rewrite(body, 'Req', (opening) =>
        Object.assign(opening, { client_protocol: HIVE_PROTOCOL, configuration }),
      );
    }
    const headers = { authorization: `Basic ${btoa('rowgate:x')}`, 'content-type': 'application/x-thrift' };
    let answer = Buffer.from(await (await fetch(spark.thriftUrl, { method: 'POST', headers, body })).arrayBuffer());
    if (fault) return fault().then(() => request.socket.destroy());
    if (method === 'GetResultSetMetadata') {
      answer = thrift.rewrite(answer, 'Resp', (metadata) => {
        metadata.resultFormat = COLUMN_BASED;
        for (const column of metadata.schema.columns) column.position++;
      });
    }
    response.end(answer);
  }

  function toCluster(request, response) {
    workspace.seen.push(request.headers);
    const call = cluster.request({ ...request.headers, ':scheme': 'http' });
    call.on('response', (headers) => response.writeHead(200, { 'content-type': headers['content-type'] }));
    for (const event of ['response', 'trailers'])
      call.on(event, (all) =>
        response.addTrailers(
          Object.fromEntries(Object.entries(all).filter(([name]) => /^grpc-(status|message)/.test(name))),
        ),
      );
    call.on('error', () => response.destroy());
    response.on('close', () => call.close());
    request.pipe(call).pipe(response);
  }

  const server = createSecureServer({ key: readFileSync(key), cert, allowHTTP1: true }, (request, response) => {
    if (request.url === '/oidc/v1/token') return grant(request, response);
    if (!tokens.has(request.headers.authorization?.replace('Bearer ', ''))) return response.writeHead(401).end();
    return request.url.startsWith(WAREHOUSE) ? toWarehouse(request, response) : toCluster(request, response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const host = `localhost:${server.address().port}`;
  const url = (path, parameters = { token: TOKEN }) => `databricks://${host}${path}?${new URLSearchParams(parameters)}`;
  return Object.assign(workspace, { host, url });
}

/** A Thrift message is a header, and a struct whose one field is the request or the response. */
function thriftCodec() {
  const fromDriver = createRequire(createRequire(import.meta.url).resolve('@databricks/sql'));
  const { TBinaryProtocol, TFramedTransport, TBufferedTransport, Thrift } = fromDriver('thrift');
  const types = fromDriver('../thrift/TCLIService_types');
  const method = (struct, name) => (struct[Symbol.for(name)] ?? struct[name]).bind(struct);

  function read(bytes, suffix) {
    const input = new TBinaryProtocol(new TFramedTransport(bytes));
    const header = input.readMessageBegin();
    const { fid } = input.readFieldBegin();
    const struct = new types[`T${header.fname}${suffix}`]();
    method(struct, 'read')(input);
    return { method: header.fname, header, fid, struct };
  }

  function rewrite(bytes, suffix, change) {
    const { header, fid, struct } = read(bytes, suffix);
    change(struct);
    let written: Buffer;
    const output = new TBinaryProtocol(
      new TBufferedTransport(undefined, (all) => {
        written = all;
      }),
    );
    output.writeMessageBegin(header.fname, header.mtype, header.rseqid);
    output.writeFieldBegin('', Thrift.Type.STRUCT, fid);
    method(struct, 'write')(output);
    output.writeFieldStop();
    output.flush();
    return written;
  }
  return { read, rewrite };
}
