import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ServiceError } from '@grpc/grpc-js';
import { messageOf } from '../../data/errors.js';
import { type ConnectOptions, DatabaseError } from '../database.js';
import { hideSecrets, SECRET_HEADER } from '../url.js';
import { Channel, type Grpc, Silence } from './channel.js';
import {
  executeRequest,
  interruptRequest,
  readResponse,
  reattachRequest,
  releaseExecuteRequest,
  releaseSessionRequest,
  type Session,
} from './messages.js';
import type { Field } from './protobuf.js';
import type { SparkTarget } from './url.js';

const [CANCELLED, DEADLINE_EXCEEDED, UNAVAILABLE] = [1, 4, 14];
const REQUEST_TIMEOUT_MS = 2000;
const FIRST_DELAY_MS = 50;
const LONGEST_DELAY_MS = 10_000;
const BROKEN_STREAM = /INVALID_CURSOR\.DISCONNECTED|INVALID_HANDLE\.OPERATION_ALREADY_EXISTS|RST_STREAM/;
const UNREACHABLE = /^(?:No connection established|Name resolution failed)/;
/** The server no longer has the session, the operation, or the part of its result that is due. */
const FORGOTTEN = /INVALID_HANDLE|INVALID_CURSOR/;

/** A session on a Spark Connect server, whose operations outlive a connection that drops or stalls. */
export class SparkSession {
  private readonly channel: Channel;
  private readonly session: Session;
  private readonly running = new Set<AbortController>();
  /** The server has answered, so it may hold settings that a new session would lack. */
  private isOpen = false;
  /** Once it is set, no statement waits for the server again. */
  private loss: DatabaseError | undefined;

  constructor(
    grpc: Grpc,
    private readonly target: SparkTarget,
    tag: ConnectOptions['tag'],
  ) {
    this.channel = new Channel(grpc, target);
    const tags = ['rowgate', ...(tag?.processingId ? [`rowgate-${tag.processingId}`] : [])];
    this.session = { id: randomUUID(), user: target.user, tags };
  }

  /** The Arrow batches of a plan's result. */
  async *execute(plan: readonly Field[]): AsyncGenerator<Uint8Array> {
    if (this.loss) throw this.loss;
    const [operation, stop] = [randomUUID(), new AbortController()];
    this.running.add(stop);
    try {
      yield* this.follow(operation, plan, stop.signal);
    } catch (error) {
      const failure = this.toDatabaseError(stop.signal.reason ?? error);
      if (failure.connectionLost) this.loss = failure;
      throw failure;
    } finally {
      this.running.delete(stop);
      if (this.isOpen) this.release(operation, REQUEST_TIMEOUT_MS).catch(() => {});
    }
  }

  async interrupt(): Promise<void> {
    const running = [...this.running];
    await this.channel.ask('Interrupt', interruptRequest(this.session), REQUEST_TIMEOUT_MS).catch(() => {
      for (const stop of running)
        stop.abort(new DatabaseError('the server could not be told to cancel the statement', true));
    });
  }

  async close(): Promise<void> {
    for (const stop of this.running) stop.abort(new DatabaseError('the connection was closed'));
    // Servers before 4.0 have no such call, and let the session expire instead.
    if (this.isOpen && !this.loss)
      await this.channel.ask('ReleaseSession', releaseSessionRequest(this.session), REQUEST_TIMEOUT_MS).catch(() => {});
    this.channel.close();
  }

  /**
   * Starts the operation, and reattaches to it whenever its stream ends early. A healthy server ends one every two
   * minutes. The deadline counts from the last sign of life, so it does not limit how long a statement may run.
   */
  private async *follow(operation: string, plan: readonly Field[], signal: AbortSignal): AsyncGenerator<Uint8Array> {
    const { session, channel } = this;
    const { deadlineMs } = this.target;
    let [isSent, heardAt, delay] = [false, Date.now(), FIRST_DELAY_MS];
    let lastResponse: string | undefined;
    const left = (): number => heardAt + deadlineMs - Date.now();
    const patience = (): number => Math.min(deadlineMs / 4, left());
    for (;;) {
      const [method, request] = isSent
        ? ['ReattachExecute', reattachRequest(session, operation, lastResponse)]
        : ['ExecutePlan', executeRequest(session, operation, plan)];
      isSent = true;
      try {
        for await (const bytes of channel.stream(method, request, patience, signal)) {
          const { id, serverId, arrow, isLast } = readResponse(bytes);
          this.isOpen = true;
          session.serverId ??= serverId;
          lastResponse = id ?? lastResponse;
          if (arrow) yield arrow;
          if (isLast) return;
          [heardAt, delay] = [Date.now(), FIRST_DELAY_MS];
        }
        heardAt = Date.now();
      } catch (error) {
        signal.throwIfAborted();
        if (lastResponse === undefined && method !== 'ExecutePlan' && this.neverArrived(error)) isSent = false;
        else if (!this.isPassing(error)) throw error;
        channel.reconnect();
        // A server that is busy may have nothing to say.
        if (error instanceof Silence && (await this.answers(patience()))) heardAt = Date.now();
        if (left() <= delay) {
          const cause = error instanceof Silence ? '' : ` (${this.toDatabaseError(error).message})`;
          throw new DatabaseError(
            `${this.target.label} gave no answer within the deadline of ${deadlineMs / 1000} s${cause}`,
            true,
          );
        }
        await sleep(delay, undefined, { signal });
        delay = Math.min(delay * 2, LONGEST_DELAY_MS, deadlineMs / 8);
      }
    }
  }

  /** A server that has restarted does not know the operation either, though it may have run it. */
  private neverArrived(error: unknown): boolean {
    const details = detailsOf(error);
    if (!this.isOpen) return /INVALID_HANDLE\.(?:OPERATION|SESSION)_NOT_FOUND/.test(details);
    return this.session.serverId !== undefined && details.includes('INVALID_HANDLE.OPERATION_NOT_FOUND');
  }

  /** An address that has never answered is more likely wrong than down, so it is not waited for. */
  private isPassing(error: unknown): boolean {
    if (error instanceof Silence) return true;
    if (error instanceof DatabaseError) return error.connectionLost && this.isOpen;
    const { code, metadata } = error as Partial<ServiceError>;
    if (code === UNAVAILABLE) return this.isOpen || !UNREACHABLE.test(detailsOf(error));
    const asksToRetry = metadata?.get('grpc-status-details-bin')[0]?.includes('google.rpc.RetryInfo') === true;
    return (
      asksToRetry ||
      code === DEADLINE_EXCEEDED ||
      (code === CANCELLED && !/OPERATION_CANCELED/.test(detailsOf(error))) ||
      BROKEN_STREAM.test(detailsOf(error))
    );
  }

  /** Releasing an operation that does not exist changes nothing. */
  private answers(timeoutMs: number): Promise<boolean> {
    return this.release(randomUUID(), timeoutMs).then(
      () => true,
      (error: unknown) => FORGOTTEN.test(detailsOf(error)),
    );
  }

  private release(operation: string, timeoutMs: number): Promise<void> {
    return this.channel.ask('ReleaseExecute', releaseExecuteRequest(this.session, operation), timeoutMs);
  }

  /** Keeps only the first line, since the rest is the query or its plan. */
  private toDatabaseError(error: unknown): DatabaseError {
    if (error instanceof DatabaseError) return error;
    const secrets = [...this.target.headers].flatMap(([name, value]) => (SECRET_HEADER.test(name) ? value : []));
    const message = hideSecrets(detailsOf(error).trim().split('\n')[0]!, [...this.channel.tokens, ...secrets]);
    if (FORGOTTEN.test(message))
      return new DatabaseError(`${this.target.label} has lost the session or its statement: ${message}`, true);
    return new DatabaseError(message, (error as Partial<ServiceError>).code === UNAVAILABLE);
  }
}

function detailsOf(error: unknown): string {
  return (error as Partial<ServiceError>).details || messageOf(error);
}
