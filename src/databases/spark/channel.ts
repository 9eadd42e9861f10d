import type { Client, Metadata } from '@grpc/grpc-js';
import { SERVICE } from './messages.js';
import type { SparkTarget } from './url.js';

export type Grpc = typeof import('@grpc/grpc-js');

const OPTIONS = {
  'grpc.max_receive_message_length': 2 ** 28,
  'grpc.max_send_message_length': 2 ** 28,
  // Spark closes a connection that pings much more often.
  'grpc.keepalive_time_ms': 60_000,
  'grpc.keepalive_timeout_ms': 20_000,
  // Otherwise a new client would be handed the connection that has just stalled.
  'grpc.use_local_subchannel_pool': 1,
};
const asIs = (bytes: Buffer): Buffer => bytes;

/** A stream gave nothing for as long as its reader would wait. */
export class Silence extends Error {}

/** Calls to a Spark Connect server, as bytes. They fail with gRPC's own errors. */
export class Channel {
  /** Every token that has been sent. */
  readonly tokens = new Set<string>();
  private client: Client;

  constructor(
    private readonly grpc: Grpc,
    private readonly target: SparkTarget,
  ) {
    this.client = this.connect();
  }

  /** @param patienceMs How long to wait for each response. */
  async *stream(
    method: string,
    request: Buffer,
    patienceMs: () => number,
    signal: AbortSignal,
  ): AsyncGenerator<Uint8Array> {
    const metadata = await this.metadata();
    signal.throwIfAborted();
    const call = this.client.makeServerStreamRequest(`${SERVICE}/${method}`, asIs, asIs, request, metadata);
    // Cancelling an abandoned call emits an error, which would crash the process without a listener.
    call.on('error', () => {});
    const abort = (): void => void call.destroy(signal.reason);
    signal.addEventListener('abort', abort);
    const watch = (): NodeJS.Timeout => setTimeout(() => call.destroy(new Silence()), patienceMs());
    let timer = watch();
    try {
      for await (const response of call) {
        clearTimeout(timer);
        yield response;
        timer = watch();
      }
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
      call.cancel();
    }
  }

  async ask(method: string, request: Buffer, timeoutMs: number): Promise<void> {
    const metadata = await this.metadata();
    const options = { deadline: Date.now() + timeoutMs };
    await new Promise<void>((resolve, reject) => {
      this.client.makeUnaryRequest(`${SERVICE}/${method}`, asIs, asIs, request, metadata, options, (error) =>
        error ? reject(error) : resolve(),
      );
    });
  }

  reconnect(): void {
    this.close();
    this.client = this.connect();
  }

  close(): void {
    this.client.close();
  }

  private connect(): Client {
    const { credentials } = this.grpc;
    return new this.grpc.Client(
      this.target.address,
      this.target.tls ? credentials.createSsl() : credentials.createInsecure(),
      OPTIONS,
    );
  }

  private async metadata(): Promise<Metadata> {
    const metadata = new this.grpc.Metadata();
    for (const [name, value] of this.target.headers) metadata.set(name, value);
    const token = await this.target.token?.();
    if (token === undefined) return metadata;
    this.tokens.add(token);
    metadata.set('authorization', `Bearer ${token}`);
    return metadata;
  }
}
