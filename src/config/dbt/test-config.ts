import { RowgateError, TestError } from '../../data/errors.js';
import { didYouMean } from '../../data/suggest.js';
import { parseWritten } from '../../expression/parse.js';
import { ExpressionTooDeep } from '../../expression/syntax/limits.js';
import { JinjaError } from '../../jinja/jinja-error.js';
import type { FileLine } from '../../rules/file-line.js';
import { located } from '../../rules/file-line.js';
import { type BrokenShape, defaultFailCalc } from '../../rules/shape.js';
import { DEFAULT_THRESHOLDS, type Test, type Thresholds } from '../../rules/suite.js';
import { refuseDeepThresholds } from '../../verdict/decide.js';
import { checkMeta, gatherMeta } from '../meta.js';
import type { Fields, Setting } from '../setting.js';
import { tagsOf } from './declarations.js';
import type { LoadContext } from './project.js';
import { lastSet } from './project.js';

/** The keys that configure a test. Beside its arguments, these are not arguments. */
export const CONFIG_KEYS = [
  ...['severity', 'warn_if', 'error_if', 'fail_calc', 'where', 'limit', 'enabled', 'tags', 'meta'],
  ...['store_failures', 'store_failures_as', 'database', 'schema', 'alias'],
];
/** What `config.get()` gives for a test that does not set these. */
export const DEFAULT_CONFIG = {
  ...{ enabled: true, materialized: 'test', severity: 'ERROR' },
  ...{
    warn_if: DEFAULT_THRESHOLDS.warnIf,
    error_if: DEFAULT_THRESHOLDS.errorIf,
    fail_calc: DEFAULT_THRESHOLDS.failCalc,
  },
};
const STORE_KINDS = ['table', 'view', 'ephemeral'] as const;

/** A test before its config is applied. */
export interface TestDraft extends Pick<Test, 'name' | 'alias' | 'rule' | 'table' | 'shape' | 'tags'> {
  readonly location: FileLine;
  /** Those between its search path and its file. */
  readonly folders: readonly string[];
  /** Its config, the weakest layer first. */
  readonly layers: readonly Fields[];
  /** What filters the tested table, rendered. A test that runs as the user's SQL has none, since its SQL does that. */
  readonly where?: Setting | undefined;
  /** Every table that it names with `ref()` or `source()`, even in a comment. */
  readonly dependsOn: readonly string[];
  /** Gives the same test as its macro's SQL, if the built-in rule can't express this use. */
  readonly fallback?: ((asRule: Test) => TestDraft | undefined) | undefined;
}

/**
 * Applies a test's config. Returns undefined for a disabled test.
 * @param isEnabled Whatever its config says.
 */
export function configureTest(draft: TestDraft, context: LoadContext, isEnabled = false): Test | undefined {
  const test = applyConfig(draft, context, isEnabled);
  const fallback = test && draft.fallback?.(test);
  if (fallback === undefined) return test;
  const asSql = applyConfig(fallback, context, isEnabled);
  // If the macro refuses the use too, the rule's own words say more.
  return asSql?.shape.kind === 'broken' ? test : asSql;
}

function applyConfig(draft: TestDraft, context: LoadContext, isEnabled: boolean): Test | undefined {
  const { name, rule, table, location, layers, where } = draft;
  const { read, limits } = context;
  let broken: BrokenShape | undefined;
  const attempt = <T>(key: string, use: (setting: Setting) => T): T | undefined => {
    const setting = key === 'where' ? where : lastSet(layers, key);
    try {
      return setting && use(setting === where ? setting : read.render(setting));
    } catch (error) {
      const shape = brokenShape(error, setting!.place);
      broken ??= shape;
      return undefined;
    }
  };
  const text = (key: string): string | undefined => attempt(key, (setting) => read.text(setting, key));
  const flag = (key: string): boolean | undefined => attempt(key, (setting) => read.flag(setting, key));

  if (!isEnabled && flag('enabled') === false) return undefined;
  for (const layer of layers) read.noticeTypos(layer, CONFIG_KEYS);
  const meta = checkMeta('test', gatherMeta(layers, read.problems), read.problems);
  const stores = flag('store_failures');
  const storeKind = attempt('store_failures_as', (setting) => storeKindOf(read.text(setting, 'store_failures_as')));
  const parseWhere = (setting: Setting): Test['where'] => {
    const sql = read.text(setting, 'where');
    return sql?.trim() ? parseWritten({ text: sql }, limits.expressionDepth) : undefined;
  };
  const test = {
    name,
    rule,
    table,
    location,
    shape: draft.shape,
    alias: text('alias') ?? draft.alias,
    severity: attempt('severity', (setting) => severityOf(setting, context)) ?? DEFAULT_THRESHOLDS.severity,
    warnIf: text('warn_if') ?? DEFAULT_THRESHOLDS.warnIf,
    errorIf: text('error_if') ?? DEFAULT_THRESHOLDS.errorIf,
    failCalc: text('fail_calc') ?? defaultFailCalc(draft.shape) ?? DEFAULT_THRESHOLDS.failCalc,
    limit: attempt('limit', (setting) => limitOf(setting, context)),
    where: attempt('where', parseWhere),
    tags: [...new Set([...draft.tags, ...tagsOf(layers, context)])],
    storeAs: storeKind ?? (stores === undefined ? undefined : stores ? 'table' : 'ephemeral'),
    storeSchema: text('schema')?.trim(),
    score: meta.score,
    explanation: meta.explanation,
    nullFails: meta.null_fails,
  };
  checkThresholdDepth(test, location, context);
  return broken === undefined || draft.shape.kind === 'broken' ? test : { ...test, shape: broken };
}

export function checkThresholdDepth(thresholds: Partial<Thresholds>, place: FileLine, { limits }: LoadContext): void {
  try {
    refuseDeepThresholds(thresholds, limits.expressionDepth);
  } catch (error) {
    throw withPlace(error, place);
  }
}

function withPlace(error: unknown, place: FileLine): unknown {
  return error instanceof ExpressionTooDeep
    ? new RowgateError(located(place, error.message), { code: 'RULES_INVALID', ...place })
    : error;
}

/** Turns a `TestError` into the shape of a test that can't run. Any other error is rethrown. */
export function brokenShape(error: unknown, place: FileLine): BrokenShape {
  if (!(error instanceof TestError)) throw withPlace(error, place);
  if (!(error instanceof JinjaError)) return { kind: 'broken', reason: located(place, error.message) };
  return { kind: 'broken', reason: located(error.place ?? place, error.reason), needsMacro: error.needsMacro };
}

function severityOf(setting: Setting, { read }: LoadContext): Test['severity'] | undefined {
  const written = read.text(setting, 'severity');
  const severity = written?.toLowerCase();
  if (severity === undefined || severity === 'warn' || severity === 'error') return severity;
  const hint = didYouMean(severity, ['warn', 'error']);
  read.problems.mistake(setting.place, `'severity' must be warn or error, not '${written}'.${hint}`);
  return undefined;
}

function limitOf(setting: Setting, { read }: LoadContext): number | undefined {
  const written = read.text(setting, 'limit');
  if (written === undefined) return undefined;
  if (/^\d[\d_]*$/.test(written)) return Number(written.replaceAll('_', ''));
  read.problems.mistake(setting.place, `'limit' must be a whole number, 0 or more, not '${written}'.`);
  return undefined;
}

function storeKindOf(written: string | undefined): Test['storeAs'] {
  const kind = STORE_KINDS.find((known) => known === written);
  if (kind !== undefined || written === undefined) return kind;
  throw new TestError(
    `'store_failures_as' must be table, view or ephemeral, not '${written}'.${didYouMean(written, STORE_KINDS)}`,
  );
}
