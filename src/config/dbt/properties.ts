import type { Problems } from '../problems.js';
import { field, type Setting } from '../setting.js';
import type { SettingReader } from '../setting-reader.js';

const SECTIONS = ['models', 'seeds', 'snapshots', 'sources', 'data_tests', 'tests'];

/** The sections whose entries only read tables. They matter to selectors such as `+exposure:dashboard`. */
export const CONSUMER_SECTIONS = {
  exposures: 'exposure',
  semantic_models: 'semantic_model',
  metrics: 'metric',
  saved_queries: 'saved_query',
} as const;

/** A quick check that avoids parsing unrelated YAML files, which may not even be valid. */
export function mayBeProperties(text: string): boolean {
  return /(?:^|[{,]\s*)["']?(?:models|seeds|snapshots|sources|tests)["']?\s*:|\b(?:data|unit)_tests["']?\s*:|^(?:exposures|semantic_models|metrics|saved_queries)\s*:/m.test(
    text,
  );
}

/** Other tools have a `models` or `sources` key too, but not with named entries or tests. */
export function isProperties(document: Setting, text: string): boolean {
  const hasNames = (section: string): boolean =>
    field(document, section)?.items?.some((entry) => field(entry, 'name')) ?? false;
  return (
    [...SECTIONS, 'unit_tests', ...Object.keys(CONSUMER_SECTIONS)].some(hasNames) ||
    /^[ \t]+(?:- )?(?:data_tests|columns)\s*:/m.test(text)
  );
}

export function checkSections(document: Setting, read: SettingReader): void {
  if (document.value !== null && document.fields === undefined) {
    read.problems.mistake(document.place, "a rules file is a mapping with 'models', 'seeds' or 'sources'.");
  }
  read.noticeTypos(document.fields, SECTIONS, ['metrics', 'macros', 'groups', 'unit_tests', 'semantic_models']);
}

/** The key that holds an entry's tests: `data_tests`, or dbt's older `tests`. */
export function testsKey(owner: Setting, problems: Problems): string {
  const older = field(owner, 'tests');
  if (older && field(owner, 'data_tests')) {
    problems.mistake(older.place, "'tests' and 'data_tests' are both set. Put all the tests under 'data_tests'.");
  }
  return older ? 'tests' : 'data_tests';
}
