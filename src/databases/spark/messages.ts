import { encode, type Field, fieldBytes } from './protobuf.js';

export const SERVICE = '/spark.connect.SparkConnectService';

export interface Session {
  readonly id: string;
  readonly user: string;
}

const CLIENT_TYPE = 'rowgate';
const INTERRUPT_ALL = 1;

/** Every request starts with `session_id` and `user_context { user_id }`. */
function request({ id, user }: Session, ...fields: Field[]): Buffer {
  return encode([[1, id], [2, [[1, user]]], ...fields]);
}

/** `ExecutePlanRequest { plan { root { sql { query } } }, client_type }` */
export function queryRequest(session: Session, sql: string): Buffer {
  return request(session, [3, [[1, [[10, [[1, sql]]]]]]], [4, CLIENT_TYPE]);
}

/** `ExecutePlanRequest { plan { command { sql_command { sql } } }, client_type }` */
export function commandRequest(session: Session, sql: string): Buffer {
  return request(session, [3, [[2, [[5, [[1, sql]]]]]]], [4, CLIENT_TYPE]);
}

/** `InterruptRequest { client_type, interrupt_type }` */
export function interruptRequest(session: Session): Buffer {
  return request(session, [3, CLIENT_TYPE], [4, INTERRUPT_ALL]);
}

/** `ReleaseSessionRequest { client_type }` */
export function releaseRequest(session: Session): Buffer {
  return request(session, [3, CLIENT_TYPE]);
}

/** `ExecutePlanResponse { arrow_batch { data } }`, which is a whole Arrow IPC stream. */
export function arrowBytes(response: Uint8Array): Uint8Array | undefined {
  const batch = fieldBytes(response, 2);
  return batch && fieldBytes(batch, 2);
}
