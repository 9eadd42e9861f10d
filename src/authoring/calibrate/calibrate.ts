import { basename } from 'node:path';
import type { WrittenTest } from '../../config/dbt/conflicts.js';
import { PROJECT_FILE } from '../../config/find-files.js';
import { type LoadOptions, loadWrittenRules } from '../../config/load-rules.js';
import { RowgateError } from '../../data/errors.js';
import { AtomicFile, publishFiles } from '../../export/files/atomic-file.js';
import { hasJinja } from '../../jinja/scan.js';
import type { Suite, Test } from '../../rules/suite.js';
import type { Summary } from '../../verdict/summary.js';
import { editSingularTest } from './edit-sql.js';
import { editTestEntry, replaceThreshold, YamlEditor } from './edit-yaml.js';
import { proposeThreshold } from './threshold.js';
import { type Change, editedFiles, safeChanges } from './verify.js';

/** The load options must be those that the suite was loaded with. */
export interface CalibrateOptions extends LoadOptions {
  /** Also loosen a threshold that the rules already set. */
  readonly raise?: boolean | undefined;
}

export interface Calibration {
  readonly edits: readonly {
    readonly test: string;
    readonly file: string;
    readonly from: string;
    readonly to: string;
  }[];
  /** The new content of each edited file, for the caller to write as UTF-8. */
  readonly files: readonly { readonly path: string; readonly text: string }[];
  /** Tests that could not be calibrated. One whose threshold already fits, or that no run measured, is not listed. */
  readonly skipped: readonly { readonly test: string; readonly reason: string }[];
}

const SHARED = 'its settings are shared through a YAML anchor or a model version; give it a config of its own';

/** Works out the edits that set each test's `error_if` to its worst measured figure. It writes nothing. */
export async function calibrate(
  given: Suite,
  summaries: readonly Summary[],
  options: CalibrateOptions = {},
): Promise<Calibration> {
  const { path } = given;
  if (path === undefined) throw new RowgateError('Only rules that were loaded from files can be calibrated.');
  const { suite, written, sources } = await loadWrittenRules(path, options);
  const results = summaries.flatMap((summary) => summary.results).filter(({ status }) => status !== 'skipped');
  const skipped: { test: string; reason: string }[] = [];
  const changes: Change[] = [];
  const editor = new YamlEditor();

  for (const test of suite.tests) {
    const isSame = ({ name, table }: Pick<Test, 'name' | 'table'>): boolean =>
      name === test.name && table === test.table;
    const measured = results.filter(isSame);
    if (measured.length === 0 || !given.tests.some(isSame)) continue;
    const origin = written.find((candidate) => candidate.test === test);
    const isSet = origin?.errorIf !== undefined;
    const proposal = proposeThreshold(test, measured, { isSet, raise: options.raise ?? false });
    if (proposal === undefined) continue;
    const sharesName = suite.tests.filter(isSame).length > 1;
    if (test.rule === 'constraint' && origin === undefined) {
      skipped.push({ test: test.name, reason: 'a constraint has no threshold; write it under data_tests instead' });
      continue;
    }
    const outcome = sharesName
      ? "another test has the same name; give one a 'name' of its own"
      : 'to' in proposal
        ? changeOf(origin, proposal.to, sources, editor)
        : proposal.reason;
    if (typeof outcome === 'string') skipped.push({ test: test.name, reason: outcome });
    else changes.push(outcome);
  }

  const safe = new Set(await safeChanges(suite, path, changes, options));
  const made = changes.filter((change) => safe.has(change));
  return {
    edits: made.map(({ test, file, to }) => ({ test: test.name, file, from: test.errorIf, to })),
    files: [...editedFiles(made)].map(([file, text]) => ({ path: file, text })),
    skipped: [
      ...skipped,
      ...changes.filter((change) => !safe.has(change)).map(({ test }) => ({ test: test.name, reason: SHARED })),
    ],
  };
}

/** Returns the change, or the reason why this test can't be edited. */
function changeOf(
  origin: WrittenTest | undefined,
  to: string,
  sources: ReadonlyMap<string, string>,
  editor: YamlEditor,
): Change | string {
  if (origin === undefined) return 'the constraints of a JSON Schema share one threshold; set it under json_schema';
  const { test, entry, errorIf, place, isInstalled } = origin;
  if (isInstalled) return 'it belongs to an installed package; set its error_if under data_tests in dbt_project.yml';
  const computed = 'its error_if is computed with Jinja; change the value where that comes from';
  if (typeof errorIf?.value === 'string' && hasJinja(errorIf.value)) return computed;
  // A singular test's threshold may be set in a properties file. One in dbt_project.yml serves many tests, so it is
  // left alone.
  const patched = !entry && errorIf?.route && basename(errorIf.place.file) !== PROJECT_FILE ? errorIf : undefined;
  const { file } = patched?.place ?? place;
  const source = sources.get(file)!;
  const route = (entry ?? patched)?.route;
  const splice = route
    ? editor.splice(source, route, entry ? editTestEntry : replaceThreshold, to)
    : editSingularTest(source, to);
  if (splice !== undefined) return { test, to, file, source, splice };
  return route ? 'it is written in a form that has no place for a config' : computed;
}

/** Every file is written in full before the first is replaced. */
export async function writeRules(edited: Calibration['files']): Promise<void> {
  const files: AtomicFile[] = [];
  try {
    for (const { path, text } of edited) {
      const file = new AtomicFile(path);
      files.push(file);
      file.write(text);
    }
    await publishFiles(files);
  } finally {
    for (const file of files) file.abort();
  }
}
