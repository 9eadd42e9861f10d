import type { Publication } from '../../export/publication.js';
import type { RunRecord } from '../run-record.js';

/** Where the records of runs are kept. One is only ever added, and appears whole or not at all. */
export interface HistoryStore {
  readonly label: string;
  /** Refuses a place that can't be written, before any data is read. */
  prepare(): Promise<void>;
  /** Newest first: by `as_of`, and then by `recorded_at`. */
  read(configurationId?: string): AsyncIterable<RunRecord>;
  /** Leaves the record to be published with the run's other outputs. */
  add(record: RunRecord, publication: Publication): Promise<void>;
}
