import type { Readable } from 'node:stream';
import { requireDriver } from '../database.js';

/** The parts of snowflake-sdk that are used. It is a peer dependency, so its own types may be absent. */
export interface Sdk {
  configure(options: { logLevel: 'OFF' }): void;
  createConnection(options: object): Connection;
}

type Callback = (error?: SdkError) => void;

export interface Connection {
  connect(done: Callback): void;
  execute(options: {
    sqlText: string;
    rowMode: 'array';
    streamResult: true;
    fetchAsString: readonly string[];
    complete(error: SdkError | undefined, statement: Statement): void;
  }): Statement;
  destroy(done: Callback): void;
}

export interface Statement {
  getQueryId(): string;
  getColumns(): Column[];
  getNumRows(): number;
  streamRows(): Readable;
  cancel(done: Callback): void;
}

export interface Column {
  getName(): string;
  /** As the protocol names it: `fixed`, `real`, `text`, `timestamp_ntz`. */
  getType(): string;
  getPrecision(): number;
  getScale(): number;
  /** Also true for an object or an array whose members have no declared type. */
  isVariant(): boolean;
}

export interface SdkDate {
  getEpochSeconds(): number;
  getNanoSeconds(): number;
}

export interface SdkError extends Error {
  /** Set when Snowflake itself refused a statement. */
  readonly sqlState?: string;
  readonly cause?: Error;
  readonly response?: { readonly statusCode?: number };
}

/** Without these, loading the driver probes the clouds' metadata addresses and loads a native module, for telemetry. */
const QUIET = {
  SNOWFLAKE_DISABLE_PLATFORM_DETECTION: 'true',
  SNOWFLAKE_DISABLE_MINICORE: '1',
  SF_TELEMETRY_DISABLE_CONNECTION_SHAPE: 'true',
};

export async function loadSdk(): Promise<Sdk> {
  for (const [name, value] of Object.entries(QUIET)) process.env[name] ??= value;
  const sdk = await requireDriver<Sdk>('Snowflake', 'snowflake-sdk');
  // It would log to the standard output, and to snowflake.log in the current directory.
  sdk.configure({ logLevel: 'OFF' });
  return sdk;
}
