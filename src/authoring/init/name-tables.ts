import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { matchColumn } from '../../data/column-names.js';
import { RowgateError } from '../../data/errors.js';
import { stemOf } from '../../formats/registry.js';
import { filesOf, NAMED_INPUT, NO_INPUT, STANDARD_INPUT } from '../../run/inputs/assign-inputs.js';
import { refuseUrlsAsFiles } from '../../run/refuse-options.js';

const UNNAMED = 'input';

/** Each table's files. A file is the table that its stem names, unless it is given as `TABLE=PATH`. */
export async function nameTables(inputs: readonly string[], hasStdin: boolean): Promise<Map<string, string[]>> {
  if (inputs.length === 0 && !hasStdin) throw new RowgateError(NO_INPUT);
  refuseUrlsAsFiles({ inputs });
  const tables = new Map<string, string[]>();
  let stdinIsTaken = false;
  for (const given of inputs.length > 0 ? inputs : [STANDARD_INPUT]) {
    const [, named, path = given] = (existsSync(given) ? null : NAMED_INPUT.exec(given)) ?? [];
    if (path === STANDARD_INPUT && stdinIsTaken)
      throw new RowgateError('Standard input can be read only once. Name it once.');
    stdinIsTaken ||= path === STANDARD_INPUT;
    for (const file of await filesOf(path)) {
      const own = modelName(named ?? (file === STANDARD_INPUT ? UNNAMED : stemOf(file)));
      const names = [...tables.keys()];
      const name = names[matchColumn(own, names)[0] ?? -1] ?? own;
      const parts = tables.get(name) ?? [];
      if (!parts.some((part) => resolve(part) === resolve(file))) tables.set(name, [...parts, file]);
    }
  }
  return tables;
}

/** dbt takes no spaces in a name, and would render braces. A file's stem still matches with underscores for spaces. */
function modelName(name: string): string {
  return name.trim().replaceAll(/[\s{}]/g, '_') || UNNAMED;
}
