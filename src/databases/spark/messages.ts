import { encode, type Field, fieldBytes } from './protobuf.js';

export const SERVICE = '/spark.connect.SparkConnectService';

export interface Session {
  readonly id: string;
  readonly user: string;
  readonly tags: readonly string[];
  /** From Spark 4 on, the server has an id of its own. It is sent back, so that a restarted server refuses the call. */
  serverId?: string | undefined;
}

export interface Response {
  readonly id: string | undefined;
  readonly serverId: string | undefined;
  /** A whole Arrow IPC stream. */
  readonly arrow: Uint8Array | undefined;
  readonly isLast: boolean;
}

const CLIENT_TYPE = 'rowgate';
const INTERRUPT_ALL = 1;

/** Every request starts with `session_id` and `user_context { user_id }`. */
function request({ id, user }: Session, ...fields: Field[]): Buffer {
  return encode([[1, id], [2, [[1, user]]], ...fields]);
}

function optional(number: number, value: string | undefined): Field[] {
  return value ? [[number, value]] : [];
}

/** `Plan { root { sql { query } } }` */
export function queryPlan(sql: string): Field[] {
  return [[1, [[10, [[1, sql]]]]]];
}

/** `Plan { command { sql_command { sql } } }` */
export function commandPlan(sql: string): Field[] {
  return [[2, [[5, [[1, sql]]]]]];
}

/** `ExecutePlanRequest { plan, client_type, request_options { reattach_options { reattachable } }, operation_id, … }` */
export function executeRequest(session: Session, operation: string, plan: readonly Field[]): Buffer {
  const tags = session.tags.map((tag): Field => [7, tag]);
  return request(
    session,
    [3, plan],
    [4, CLIENT_TYPE],
    [5, [[1, [[1, 1]]]]],
    [6, operation],
    ...tags,
    ...optional(8, session.serverId),
  );
}

/** `ReattachExecuteRequest { operation_id, client_type, last_response_id, client_observed_server_side_session_id }` */
export function reattachRequest(session: Session, operation: string, lastResponse: string | undefined): Buffer {
  return request(
    session,
    [3, operation],
    [4, CLIENT_TYPE],
    ...optional(5, lastResponse),
    ...optional(6, session.serverId),
  );
}

/** `ReleaseExecuteRequest { operation_id, client_type, release_all }` */
export function releaseExecuteRequest(session: Session, operation: string): Buffer {
  return request(session, [3, operation], [4, CLIENT_TYPE], [5, []]);
}

/** `InterruptRequest { client_type, interrupt_type }` */
export function interruptRequest(session: Session): Buffer {
  return request(session, [3, CLIENT_TYPE], [4, INTERRUPT_ALL]);
}

/** `ReleaseSessionRequest { client_type }` */
export function releaseSessionRequest(session: Session): Buffer {
  return request(session, [3, CLIENT_TYPE]);
}

/** `ExecutePlanResponse { arrow_batch { data }, response_id, result_complete, server_side_session_id }` */
export function readResponse(response: Uint8Array): Response {
  const text = (number: number): string | undefined =>
    Buffer.from(fieldBytes(response, number) ?? []).toString() || undefined;
  const batch = fieldBytes(response, 2);
  return {
    id: text(13),
    serverId: text(15),
    arrow: batch && fieldBytes(batch, 2),
    isLast: fieldBytes(response, 14) !== undefined,
  };
}
