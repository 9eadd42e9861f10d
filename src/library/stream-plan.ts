import { selectTests } from '../config/select-tests.js';
import { RowgateError } from '../data/errors.js';
import { aggregateCheck } from '../engine/checks/aggregate/aggregate-check.js';
import type { LazyBuilders } from '../engine/checks/build-check.js';
import { jsonSchemaCheck } from '../engine/checks/json-schema/json-schema-check.js';
import { standardSchemaCheck } from '../engine/checks/schema/standard-schema-check.js';
import type { Span } from '../engine/windows/span.js';
import { windowsOf } from '../engine/windows/span.js';
import type { ObjectReading } from '../formats/objects/object-batch.js';
import { isRecordTest } from '../gate/verdicts.js';
import { hasMask } from '../rules/masking.js';
import { type Suite, type Table, type Test, tableNamed, tablesReadBy } from '../rules/suite.js';
import { newIdentity, settingsOf, withProjectFlags } from '../run/defaults.js';
import { isFixed, needsRecords, parentFactory, type ReferenceHost } from '../run/references/parents.js';
import type { Reference } from '../run/references/reference.js';
import { objectReading } from '../run/references/snapshots.js';
import { refuseBadNumbers, refuseStrayOptions, refuseUnusedOptions } from '../run/refuse-options.js';
import type { Stream } from '../run/stream.js';
import { knownTable, refuseTests, testedTables, whyNotEndless, whyNotRunnable } from '../run/stream-tests.js';
import { acceptedFactory } from './accepted.js';
import type { StreamOptions } from './options.js';

/** Imported statically, so that a stream starts without waiting and a synchronous source needs no buffer. */
const BUILDERS: LazyBuilders = {
  aggregate: aggregateCheck,
  jsonSchema: jsonSchemaCheck,
  standardSchema: standardSchemaCheck,
};

const OPTIONS: readonly (keyof StreamOptions)[] = [
  ...(['table', 'select', 'exclude', 'references', 'skipUnrunnable', 'timezone', 'attributes', 'warnError'] as const),
  ...(['maskKey', 'maxMemory', 'window', 'horizon', 'position', 'onResult', 'bufferSize', 'signal'] as const),
  ...(['export', 'exportName', 'writeStrategy', 'keep', 'schema', 'escapeFormulas'] as const),
  ...(['accepted', 'rejectedKeys', 'positionAttribute'] as const),
];

/** What is decided when an operator is created, before any subscription. */
export interface StreamPlan extends Omit<Stream, 'parents' | 'accepted'> {
  readonly horizon: Span | undefined;
  readonly gated: boolean;
  readonly reading: ObjectReading;
  /** Selected tests that are about other tables. */
  readonly skipped: readonly Test[];
  readonly references: ReadonlyMap<string, Reference>;
  openParents(afterRecords: ReferenceHost['afterRecords']): Stream['parents'];
  openAccepted(): Stream['accepted'];
}

/** Throws for any problem that can be found without reading a record. */
export function planStream<T>(suite: Suite, options: StreamOptions<T>, gated: boolean): StreamPlan {
  refuseBadArguments(suite, options);
  // A stream's caller might never see the notice that a default selector had left tests out.
  const selected = selectTests(suite, options, false);
  const table = options.table === undefined ? onlyTable(selected) : knownTable(suite, options.table);
  const own = selected.filter((test) => test.table === table);
  if (own.length === 0)
    throw new RowgateError(`There is no test to run: none of the selected tests is about ${table}.`);
  const given = Object.entries(options.references ?? {}).map(
    ([name, source]) => [knownTable(suite, name), source] as const,
  );
  const isRead = (name: string): boolean => own.some((test) => parentsOf(test).includes(name));
  const references = new Map(given.filter(([name]) => isRead(name)));
  const { skipUnrunnable = false, position } = options;
  const { window, horizon } = windowsOf(options);
  const names = [...references.keys()];
  if (position && !window) throw new RowgateError('`position` is for an endless stream. Give it a `window`.');
  refuseBadPositionAttribute(options, tableNamed(suite, table));
  if (window) refuseTests('An endless stream', own, whyNotEndless(names, skipUnrunnable));
  if (gated) refuseTests('The gate', own.filter(isRecordTest), (test) => whyNotRunnable(test, names, skipUnrunnable));

  const { attributes, warnError, maskKey, maxMemory, timezone, rejectedKeys } = withProjectFlags(options, suite);
  const base = settingsOf(
    { attributes, warnError, maskKey, maxMemory, timezone, rejectedKeys, skipUnrunnable, threads: 1 },
    newIdentity(suite),
  );
  const queried = own.filter(({ shape }) => shape.kind === 'query').flatMap(tablesReadBy);
  const factories = [...references].map(
    ([name, source]) => [name, parentFactory(tableNamed(suite, name), source, queried.includes(name))] as const,
  );
  const host = { timezone: base.clock.timezone, masked: hasMask(tableNamed(suite, table)) };
  return {
    ...{ suite, table, gated, window, horizon, references },
    reading: objectReading({ table: tableNamed(suite, table), settings: base }),
    header: { name: table, columns: undefined },
    tests: skipUnrunnable ? own : own.map((test) => brokenIfUnread(test, references)),
    skipped: selected.filter((test) => test.table !== table),
    settings: {
      ...base,
      wantsInvalidRows: !gated || options.export !== undefined,
      wantsObjects: true,
      builders: BUILDERS,
      isGated: (name) => gated && name === table,
    },
    openAccepted: acceptedFactory(options, own, base),
    openParents: (afterRecords) => new Map(factories.map(([name, open]) => [name, open({ ...host, afterRecords })])),
  };
}

function refuseBadArguments(suite: Suite, options: object): void {
  refuseBadRules(suite, 'The first argument');
  refuseStrayOptions(options, OPTIONS);
  refuseBadNumbers(options, ['maxMemory', 'bufferSize']);
  refuseUnusedOptions(options);
}

export function refuseBadRules(suite: Suite, subject: string): void {
  if (!Array.isArray(suite?.tests))
    throw new RowgateError(`${subject} must be rules: \`await loadRules(path)\`, or \`defineRules(...)\`.`);
}

/** The position must not take the place of an attribute that the user has asked for. */
function refuseBadPositionAttribute<T>(
  { position, positionAttribute: name, attributes = [] }: StreamOptions<T>,
  table: Table,
): void {
  if (name === undefined) return;
  if (typeof name !== 'string' || name === '')
    throw new RowgateError("The option 'positionAttribute' must be a name, such as 'position'.");
  if (!position) throw new RowgateError("The option 'positionAttribute' is about 'position'. Give that too.");
  if ([...attributes, ...table.additionalAttributes, ...table.columns.map((column) => column.name)].includes(name))
    throw new RowgateError(`${table.name} has a column '${name}'. Give 'positionAttribute' another name.`);
}

export function onlyTable(tests: readonly Test[]): string {
  const [table, ...others] = testedTables(tests);
  if (table === undefined) throw new RowgateError('There is no test to run. Check the rules and the selection.');
  if (others.length === 0) return table;
  throw new RowgateError(
    `Say which table the records are, as in { table: '${table}' }. The rules also test ${others.join(', ')}.`,
  );
}

function parentsOf(test: Test): string[] {
  return test.shape.kind === 'lookup' ? [test.shape.parent.table] : tablesReadBy(test).slice(1);
}

function brokenIfUnread(test: Test, references: ReadonlyMap<string, Reference>): Test {
  for (const name of tablesReadBy(test).slice(1)) {
    const source = references.get(name);
    if (isFixed(source) || (source !== undefined && test.shape.kind === 'lookup')) continue;
    const reason = source
      ? needsRecords(name)
      : `There is no input for the table '${name}'. Give it as references.${name}.`;
    return { ...test, shape: { kind: 'broken', reason } };
  }
  return test;
}
