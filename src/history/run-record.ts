import { RowgateError } from '../data/errors.js';
import type { TableProfile } from '../data/profile.js';
import type { Status, TestResult } from '../verdict/summary.js';
import { record as validate } from './record-validator.generated.js';

export const HISTORY_FORMAT = 'rowgate_history';

/** What the history keeps of one run, or of one window. record-schema.json describes it too. */
export interface RunRecord {
  readonly format: typeof HISTORY_FORMAT;
  readonly version: 1;
  readonly configuration_id: string;
  readonly processing_id: string;
  /** The time that the data is about. Of two records of a table that share it, the later one counts. */
  readonly as_of: string;
  readonly recorded_at: string;
  readonly status: Status;
  readonly tables: readonly TableRecord[];
  readonly results: readonly RecordedResult[];
}

export interface TableRecord extends TableProfile {
  readonly invalid_records: number | null;
  /** The monitors that raised an alarm. They learn nothing from this run, unless it is `accepted`. */
  readonly alarms: readonly string[];
  readonly accepted: readonly string[];
}

export interface RecordedResult extends Pick<TestResult, 'name' | 'table' | 'status' | 'failures' | 'failed_records'> {
  /** A monitor's alarms. */
  readonly message?: string;
}

/** @param place Where the text was read. */
export function parseRecord(text: string, place: string): RunRecord {
  const refuse = (cause: string, remedy = 'Repair or remove it.'): never => {
    throw new RowgateError(`Can't read the history in ${place}: ${cause}. ${remedy}`, {
      code: 'DESTINATION_FAILED',
      file: place,
    });
  };
  let record: { format?: unknown; version?: unknown } | null = null;
  try {
    record = JSON.parse(text);
  } catch {
    refuse('it is not JSON');
  }
  if (record?.format === HISTORY_FORMAT && Number(record.version) > 1)
    refuse(`it has version ${Number(record.version)} of the format`, 'Upgrade rowgate.');
  if (validate(record)) return record as RunRecord;
  const [error] = (validate as { errors?: { instancePath: string }[] }).errors!;
  return refuse(`it is no record of a run${error!.instancePath && `, at ${error!.instancePath}`}`);
}
