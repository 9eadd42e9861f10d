import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, RowgateError } from '../../data/errors.js';
import { AtomicFile } from '../../export/files/atomic-file.js';
import { randomTag, shortHash } from '../../export/files/short-hash.js';
import type { Publication } from '../../export/publication.js';
import { parseRecord, type RunRecord } from '../run-record.js';
import type { HistoryStore } from './history-store.js';

/** `<as of>_<recorded at>_<configuration>_<random>.json`, so names sort as records do. */
const RECORD_FILE = /^(?:\d{8}T\d{9}Z_){2}([\da-f]{8})_[\da-f]{8}\.json$/;

/** One file for each record. No two runs write the same one, so they need no lock. */
export class DirectoryHistory implements HistoryStore {
  constructor(readonly label: string) {}

  async prepare(): Promise<void> {
    this.names();
    new AtomicFile(join(this.label, 'run.json')).abort();
  }

  async *read(configurationId?: string): AsyncGenerator<RunRecord> {
    const wanted = configurationId && shortHash(configurationId);
    for (const name of this.names().sort().reverse()) {
      const [, configuration] = RECORD_FILE.exec(name) ?? [];
      if (configuration === undefined || (wanted && configuration !== wanted)) continue;
      const path = join(this.label, name);
      const record = parseRecord(
        reading(path, () => readFileSync(path, 'utf8')),
        path,
      );
      if (!wanted || record.configuration_id === configurationId) yield record;
    }
  }

  async add(record: RunRecord, publication: Publication): Promise<void> {
    const times = [record.as_of, record.recorded_at].map((time) => time.replaceAll(/[-:.]/g, ''));
    const name = [...times, shortHash(record.configuration_id), randomTag()].join('_');
    const file = publication.openFile(join(this.label, `${name}.json`));
    file.write(`${JSON.stringify(record)}\n`);
    await file.commit();
  }

  private names(): string[] {
    const { label } = this;
    if (!existsSync(label)) return [];
    if (!statSync(label).isDirectory())
      throw new RowgateError(`${label} is a file, and a history is a directory or a database URL. Name one of those.`);
    return reading(label, () => readdirSync(label));
  }
}

function reading<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new RowgateError(`Can't read the history in ${path}: ${messageOf(error)}. Check its permissions.`, {
      code: 'DESTINATION_FAILED',
      file: path,
    });
  }
}
