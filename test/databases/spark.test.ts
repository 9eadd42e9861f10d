import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import grpc from '@grpc/grpc-js';
import { describe, expect, it, onTestFinished } from 'vitest';
import { keyInDefinitions } from '../../src/databases/spark/catalog.js';
import { encode, fieldBytes } from '../../src/databases/spark/protobuf.js';
import { parseSparkUrl } from '../../src/databases/spark/url.js';
import { selfSigned } from '../support/certificate.js';
import { CLI, scratch } from '../support/cli.js';
import { holds, rulesFor } from '../support/rules.js';

const TOKEN = 'dapi-0123+secret';

describe('a Spark URL', () => {
  it('has a default port, and passes on the parameters that it does not know', () => {
    expect(parseSparkUrl('sc://spark.internal')).toMatchObject({ address: 'spark.internal:15002', tls: false });
    expect(parseSparkUrl('sc://h:443/;user_id=ann;x-databricks-cluster-id=01%2Da')).toMatchObject({
      user: 'ann',
      headers: new Map([['x-databricks-cluster-id', '01-a']]),
    });
  });

  it('turns TLS on for a token, unless it says not to', () => {
    expect(parseSparkUrl('sc://h/;token=t').tls).toBe(true);
    expect(parseSparkUrl('sc://h/;token=t;use_ssl=false').tls).toBe(false);
  });

  it.each([`sc://h:1/?token=${TOKEN}`, `sc://h/;token=${TOKEN}%`, `sc://h/;use_ssl=${TOKEN}`])(
    '%s is refused unquoted',
    (url) => {
      expect(() => parseSparkUrl(url)).toThrow(/^(?!.*secret).*Spark URL/);
    },
  );
});

it('finds a field among others that it does not know', () => {
  const fixed = Buffer.from([(3 << 3) | 1, ...Array(8).fill(255), (4 << 3) | 5, 255, 255, 255, 255]);
  const message = Buffer.concat([
    fixed,
    encode([
      [1, 300],
      [16, 'é'.repeat(200)],
      [2, [[1, 'inner']]],
    ]),
  ]);
  expect(Buffer.from(fieldBytes(fieldBytes(message, 2), 1)).toString()).toBe('inner');
  expect(fieldBytes(message, 9)).toBeUndefined();
});

it("reads a primary key from a table's description", () => {
  expect(keyInDefinitions(['int', 'PRIMARY KEY (`b (x)`, `a``,` TIMESERIES, c) RELY'])).toEqual(['b (x)', 'a`,', 'c']);
  expect(keyInDefinitions(['int', 'select "PRIMARY KEY (a)"'])).toEqual([]);
});

describe('over TLS', () => {
  /** A gateway that notes each call's metadata, and refuses it by quoting its credentials. */
  async function gateway() {
    const { path, folder } = scratch({ 'rules.yml': rulesFor({}, { data_tests: [holds('any', 'a > 0')] }) });
    const { key, certificate } = selfSigned(folder);
    const calls = [];
    const server = new grpc.Server();
    const asIs = (bytes) => bytes;
    const refuse = (call) => {
      calls.push(call.metadata.getMap());
      call.emit('error', { code: grpc.status.UNAUTHENTICATED, details: `bad ${call.metadata.get('authorization')}` });
    };
    server.register('/spark.connect.SparkConnectService/ExecutePlan', refuse, asIs, asIs, 'serverStream');
    const pair = { private_key: readFileSync(key), cert_chain: readFileSync(certificate) };
    const port = await promisify(server.bindAsync).call(
      server,
      '127.0.0.1:0',
      grpc.ServerCredentials.createSsl(null, [pair]),
    );
    onTestFinished(() => server.forceShutdown());
    const source = `sc://localhost:${port}/;use_ssl=true;token=${encodeURIComponent(TOKEN)};x-cluster=c1`;
    const args = [CLI, 'test', '--rules', path('rules.yml'), '--source', source];
    const test = (env) => promisify(execFile)(process.execPath, args, { env }).catch((failure) => failure);
    return { calls, certificate, port, test };
  }

  it('sends the token to a trusted server, and shows it nowhere', async () => {
    const { calls, certificate, port, test } = await gateway();
    const { code, stdout, stderr } = await test({ NODE_EXTRA_CA_CERTS: certificate });
    expect(calls).toMatchObject([{ authorization: `Bearer ${TOKEN}`, 'x-cluster': 'c1' }]);
    expect([code, stdout, stderr]).toEqual([
      2,
      '',
      `rowgate: Can't connect to sc://localhost:${port}: bad Bearer ***\n`,
    ]);
  });

  it('sends nothing to a server that it does not trust', async () => {
    const { calls, test } = await gateway();
    const { code, stderr } = await test({});
    expect([code, calls]).toEqual([2, []]);
    expect(stderr).toMatch(/^rowgate: Can't connect to sc:\/\/localhost:\d+: /);
    expect(stderr).not.toContain('secret');
  });
});
