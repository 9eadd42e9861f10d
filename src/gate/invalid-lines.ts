import type { Batch } from '../data/batch.js';
import { distinctNames } from '../data/distinct-names.js';
import type { Output } from '../export/files/output.js';
import type { Input } from '../formats/input.js';
import { REASON_COLUMNS } from '../formats/returned/added-columns.js';
import type { HeldRecord } from './invalid-layout.js';
import type { InvalidWriter } from './invalid-writer.js';

/** Writes held-back JSON records as JSON Lines by adding fields to their own text, so that their values keep their types. */
export class InvalidLines implements InvalidWriter {
  private path!: string;

  constructor(
    private readonly output: Output,
    private readonly refuse: (input: Input) => never,
  ) {}

  begin(input: Input): void {
    if (input.columns) this.refuse(input);
    this.path = input.name;
  }

  write(batch: Batch, held: readonly HeldRecord[]): Promise<void> | undefined {
    if (held.length === 0) return undefined;
    const names = distinctNames([...batch.columnNames(), ...REASON_COLUMNS]).slice(-REASON_COLUMNS.length);
    const lines = held.map(({ row, line, failures, raw }) => {
      const [rules, explanations] = [failures.map((each) => each.RULE_NAME), failures.map((each) => each.EXPLANATION)];
      const values = [this.path, line, JSON.stringify(rules), JSON.stringify(explanations), raw];
      const reasons = JSON.stringify(Object.fromEntries(names.map((name, at) => [name, values[at]])));
      const members = raw === null ? membersOf(Buffer.from(batch.raw!(row)).toString()) : '';
      return members === '' ? `${reasons}\n` : `{${members},${reasons.slice(1)}\n`;
    });
    return this.output.write(Buffer.from(lines.join('')));
  }

  commit(): Promise<void> {
    return this.output.commit();
  }

  async abort(): Promise<void> {
    await this.output.abort();
  }
}

/** The text between an object's braces, on one line. JSON has line breaks only between tokens, so no value changes. */
function membersOf(object: string): string {
  return object
    .slice(object.indexOf('{') + 1, object.lastIndexOf('}'))
    .replaceAll(/[\r\n]/g, ' ')
    .trim();
}
