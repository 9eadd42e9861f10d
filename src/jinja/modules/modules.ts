import { Attributes, own, type Value } from '../values.js';
import { datetimeModule, pytzModule } from './datetime.js';
import { itertoolsModule } from './itertools.js';
import { reModule } from './re.js';

/** The Python modules that dbt offers as `modules`. Each is made when it is first used. */
export function pythonModules(now: () => Date): Value {
  const makers = { datetime: () => datetimeModule(now), itertools: itertoolsModule, pytz: pytzModule, re: reModule };
  const made = new Map<string, Value | undefined>();
  return new Attributes('modules', (name) => {
    if (!made.has(name)) made.set(name, own(makers, name)?.());
    return made.get(name);
  });
}
