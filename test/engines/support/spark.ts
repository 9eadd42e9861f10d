import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../../../src/databases/registry.js';
import { requireOffline } from './offline.js';
import { freePort } from './postgres.js';

const START_MS = 200_000;
const JAVA_OPTIONS =
  '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmn256m -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote';

/** A throwaway Spark with two executors, which serves Spark Connect, and Thrift over HTTP. */
export async function startSpark() {
  // The Thrift server listens on every address, whatever it is told.
  requireOffline();
  const home = process.env.SPARK_HOME;
  if (!home || !existsSync(join(home, 'bin', 'spark-submit'))) {
    throw new Error('These tests need Spark and Java 17. Install Spark with: export SPARK_HOME="$(.ci/install-spark)"');
  }
  const folder = mkdtempSync(join(tmpdir(), 'rowgate-spark-'));
  const [port, thriftPort] = [await freePort(), await freePort()];
  const settings = {
    'spark.plugins': 'org.apache.spark.sql.connect.SparkConnectPlugin',
    'spark.sql.catalogImplementation': 'in-memory',
    // A second catalog, to stand for one of Unity Catalog's.
    'spark.sql.catalog.main': 'org.apache.spark.sql.execution.datasources.v2.jdbc.JDBCTableCatalog',
    'spark.sql.catalog.main.url': 'jdbc:derby:memory:main;create=true',
    'spark.connect.grpc.binding.address': '127.0.0.1',
    'spark.connect.grpc.binding.port': port,
    'spark.driver.host': '127.0.0.1',
    'spark.driver.bindAddress': '127.0.0.1',
    'spark.ui.enabled': false,
    'spark.master.rest.enabled': false,
    'spark.sql.warehouse.dir': join(folder, 'warehouse'),
    'spark.local.dir': folder,
    'spark.sql.shuffle.partitions': 2,
    'spark.sql.adaptive.enabled': false,
    // Isolated sessions share no compiled code, and each run is a session.
    'spark.sql.artifact.isolation.enabled': false,
    // The tables are tiny, so compiling, describing plans and committing files are most of the work.
    'spark.sql.codegen.wholeStage': false,
    'spark.sql.codegen.factoryMode': 'NO_CODEGEN',
    'spark.sql.maxPlanStringLength': 100,
    'spark.sql.ui.explainMode': 'simple',
    'spark.log.level': 'ERROR',
    'spark.locality.wait': 0,
    'spark.sql.leafNodeDefaultParallelism': 1,
    'spark.hadoop.fs.file.impl': 'org.apache.hadoop.fs.RawLocalFileSystem',
    'spark.hadoop.mapreduce.fileoutputcommitter.marksuccessfuljobs': false,
    'spark.driver.extraJavaOptions': JAVA_OPTIONS,
    'spark.executor.extraJavaOptions': JAVA_OPTIONS,
  };
  const hive = {
    'hive.server2.transport.mode': 'http',
    'hive.server2.thrift.http.port': thriftPort,
    'hive.server2.thrift.bind.host': '127.0.0.1',
    'hive.server2.enable.doAs': false,
    'hive.server2.logging.operation.enabled': false,
    'hive.exec.scratchdir': join(folder, 'hive'),
    'hive.exec.local.scratchdir': join(folder, 'hive-local'),
    'hive.downloaded.resources.dir': join(folder, 'hive-resources'),
  };
  const log = join(folder, 'spark.log');
  const output = openSync(log, 'a');
  const server = spawn(
    join(home, 'bin', 'spark-submit'),
    [
      ...['--master', 'local-cluster[2,1,1024]'],
      ...Object.entries(settings).flatMap(([name, value]) => ['--conf', `${name}=${value}`]),
      ...['--class', 'org.apache.spark.sql.hive.thriftserver.HiveThriftServer2', 'spark-internal'],
      ...Object.entries(hive).flatMap(([name, value]) => ['--hiveconf', `${name}=${value}`]),
    ],
    {
      cwd: folder,
      // The executors share the server's process group, and end with it.
      detached: true,
      stdio: ['ignore', output, output],
      env: { ...process.env, SPARK_SCALA_VERSION: '2.13', SPARK_LOCAL_IP: '127.0.0.1' },
    },
  );
  const exited = once(server, 'exit');
  const running = () => server.exitCode === null && server.signalCode === null;
  const kill = () => running() && process.kill(-server.pid, 'SIGKILL');
  process.once('exit', kill);
  const stop = async () => {
    kill();
    await exited;
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  };

  const [url, thriftUrl] = [`sc://127.0.0.1:${port}`, `http://127.0.0.1:${thriftPort}/cliservice`];
  for (const deadline = Date.now() + START_MS; running() && Date.now() < deadline; await sleep(1000)) {
    const database = await fetch(thriftUrl)
      .then(() => connect(url))
      .catch(() => undefined);
    if (!database) continue;
    await database.close();
    return { url, thriftUrl, stop };
  }
  const tail = readFileSync(log, 'utf8').slice(-3000);
  await stop();
  throw new Error(`Spark did not start. It needs Java 17. Its log ends:\n${tail}`);
}
