import { dbtVariable } from '../../rules/target.js';
import { field, type Setting } from '../setting.js';
import { parseYaml } from '../yaml/parse-yaml.js';
import type { LoadContext } from './project.js';

/** dbt's name for the event of a test that warns. */
const TEST_WARNING = 'LogTestResult';

/** Whether dbt would fail this project's tests that warn, by its environment variables or else the project's `flags`. */
export function failsOnWarning({ project, read, limits }: LoadContext): boolean {
  if (project.settings === undefined) return false;
  const flag = (key: string): Setting | undefined => {
    const variable = `DBT_${key.toUpperCase()}`;
    const text = dbtVariable(key.toUpperCase());
    return text
      ? parseYaml(text, variable, limits.rulesBytes, read.problems)
      : field(field(project.settings, 'flags'), key);
  };
  const isOn = /^(?:true|t|yes|y|on|1)$/i.test(read.text(flag('warn_error'), 'warn_error') ?? '');
  const options = flag('warn_error_options');
  const events = (...keys: string[]): string[] => keys.flatMap((key) => read.texts(field(options, key), key));
  return (
    isOn ||
    (events('error', 'include').some((event) => ['all', '*', TEST_WARNING].includes(event)) &&
      !events('warn', 'exclude', 'silence').includes(TEST_WARNING))
  );
}
