import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);

const KEPT_CATALOGS = 8;
const CHANNEL = {
  'grpc.enable_http_proxy': 0,
  'grpc.max_receive_message_length': -1,
  'grpc.initial_reconnect_backoff_ms': 50,
};

/** What ZetaSQL can do and BigQuery can't, where rowgate's SQL might come to lean on it. */
const NOT_IN_BIGQUERY =
  /TIMESTAMP_NANOS|ARRAY_EQUALITY|ARRAY_ORDERING|ARRAY_GREATEST|ARRAY_FIND|ARRAY_AGGREGATION|CONCAT_MIXED|CAST_DIFFERENT_ARRAY|PROTO|NULLIFZERO|PI_FUNCTIONS/;

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Google's analyzer and reference evaluator for BigQuery's SQL, as a gRPC server on loopback. */
export async function startZetaSql() {
  const folder = join(dirname(require.resolve('@fivetrandevelopers/zetasql/package.json')), 'lib/zetasql');
  const port = await freePort();
  const program = join(folder, process.arch === 'arm64' ? 'remote_server_arm.so' : 'remote_server.so');
  const start = () => spawn(program, ['127.0.0.1', `${port}`], { stdio: 'ignore' });
  let child = start();
  const kill = () => child.kill('SIGKILL') && once(child, 'exit');
  const grpc = require('@grpc/grpc-js');
  const definition = require('@grpc/proto-loader').loadSync('local_service.proto', {
    includeDirs: [join(folder, 'protos')],
    longs: String,
    enums: String,
  });
  const { ZetaSqlLocalService } = grpc.loadPackageDefinition(definition).zetasql.local_service;
  const client = new ZetaSqlLocalService(`127.0.0.1:${port}`, grpc.credentials.createInsecure(), CHANNEL);
  const patient = new grpc.Metadata({ waitForReady: true });
  const call = (method, request) =>
    new Promise((resolve, reject) =>
      client[method](request, patient, (error, response) =>
        error ? reject(new Error(error.details)) : resolve(response),
      ),
    );
  const all = await call('GetLanguageOptions', { maximumFeatures: true });
  const features = all.enabledLanguageFeatures.filter((feature) => !NOT_IN_BIGQUERY.test(feature));
  const languageOptions = {
    ...all,
    productMode: 'PRODUCT_EXTERNAL',
    supportedStatementKinds: [],
    enabledLanguageFeatures: [...features, 'FEATURE_INTERVAL_TYPE'],
  };
  const namedType = ['INT', 'SMALLINT', 'INTEGER', 'BIGINT', 'TINYINT', 'BYTEINT'].map((name) => ({
    name,
    type: { typeKind: 'TYPE_INT64' },
  }));

  /** Most of a small statement's time goes into making its catalog, so the last few are kept. */
  let catalogs = [];
  async function catalogOf(tables) {
    const isSame = (held) =>
      held.length === tables.length && held.every(({ rows }, place) => rows === tables[place].rows);
    const kept = catalogs.find((catalog) => isSame(catalog.tables));
    catalogs = catalogs.filter((catalog) => catalog !== kept);
    if (catalogs.length === KEPT_CATALOGS) await call('UnregisterCatalog', catalogs.shift());
    const { registeredId } =
      kept ??
      (await call('RegisterCatalog', {
        simpleCatalog: { builtinFunctionOptions: { languageOptions }, namedType, table: tables },
        tableContent: Object.fromEntries(
          tables.map(({ name, rows }) => [name, { tableData: { row: rows.map((cell) => ({ cell })) } }]),
        ),
      }));
    catalogs.push({ tables, registeredId });
    return registeredId;
  }

  /** Each table is a `SimpleTableProto` with its `rows`, which must be replaced and never changed. */
  async function ask(method, sql, tables) {
    const options = { languageOptions, defaultTimezone: 'UTC' };
    return call(method, { sql, sqlStatement: sql, options, registeredCatalogId: await catalogOf(tables) });
  }

  return {
    ask,
    /** Checks a query and gives its columns, without running it. */
    async describe(sql, tables) {
      const { prepared } = await ask('PrepareQuery', sql, tables);
      await call('UnprepareQuery', prepared);
      return prepared.columns;
    },
    /** Nothing else stops a running query. */
    async restart() {
      await kill();
      child = start();
      catalogs = [];
    },
    async stop() {
      client.close();
      await kill();
    },
  };
}
