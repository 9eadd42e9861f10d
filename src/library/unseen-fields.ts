import type { Batch } from '../data/batch.js';
import { arrayOf, fieldOf, levelOf, parentLevel } from '../data/element-path.js';
import { TestError } from '../data/errors.js';
import { nearest } from '../data/suggest.js';
import { declarationOf } from '../engine/records/table-layout.js';
import type { TableState } from '../engine/state/table-state.js';
import { pathsIn } from '../expression/array-paths.js';
import { ABSENT, type Fields, findField, hasFields } from '../formats/objects/find-field.js';
import { addRecordError, type Verdicts } from '../gate/verdicts.js';
import type { DeclaredColumn, Table, Test } from '../rules/suite.js';

/**
 * The tested fields that no record has had yet. An absent field is NULL, which passes most tests, so a rule with a
 * misspelt name would let every record through. A gate can't wait for the end of its input to find that out.
 */
export class UnseenFields {
  private readonly table: Table;
  private readonly tests = new Map<string, Test[]>();
  /** By name: the last search for a near miss. Records mostly repeat their keys, and a search is slow. */
  private readonly searches = new Map<string, { readonly keys: string; readonly found: string | undefined }>();
  /** The keys of the last record that `allows` found nothing in. */
  private harmless: readonly string[] | undefined;

  constructor(state: TableState) {
    const { table, scope } = state.plan;
    this.table = table;
    for (const { test: tested, check } of state.checks) {
      if (tested === undefined || tested.builtIn || tested.wholeTable) continue;
      const { test } = tested;
      for (const name of test.severity === 'error' ? check.columns.flatMap((each) => pathsIn(each, scope)) : []) {
        if (!isNested(name) && isSurelyMeant(declarationOf(this.table, name))) continue;
        const known = this.tests.get(name);
        if (known) known.push(test);
        else this.tests.set(name, [test]);
      }
    }
  }

  /** Adds an error for each record that seems to hold an unseen field where its tests can't read it. */
  note(batch: Batch, verdicts: Verdicts): void {
    for (const [name, tests] of this.tests) {
      for (let row = 0; row < batch.length; row++) {
        const record = batch.document!(row);
        if (!hasFields(record)) continue;
        if (fieldValue(record, name) !== ABSENT) {
          this.tests.delete(name);
          break;
        }
        const reason = this.whyMissed(record, name, '');
        if (reason === undefined) continue;
        const message = `No record of ${this.table.name} has had the field '${name}'. ${reason}`;
        for (const test of tests) addRecordError(verdicts, test, row, message);
      }
    }
  }

  /** Whether `note` would find nothing in a record that has fields. */
  allows(record: unknown): boolean {
    if (this.tests.size === 0) return true;
    const fields = record as Fields;
    const hasSameKeys = this.harmless !== undefined && hasKeys(fields, this.harmless);
    for (const name of this.tests.keys()) {
      if (hasSameKeys && !isNested(name) && !(name in fields)) continue;
      if (fieldValue(fields, name) !== ABSENT || this.whyMissed(fields, name, '') !== undefined) return false;
    }
    if (!hasSameKeys) this.harmless = Object.keys(fields);
    return true;
  }

  /** @param prefix The part of the name that led to `fields`, with its last dot. */
  private whyMissed(fields: Fields, name: string, prefix: string): string | undefined {
    const rest = name.slice(prefix.length);
    const heads = [...rest.matchAll(/\.|\[\]/g)].map(({ index }) => rest.slice(0, index));
    for (const head of heads) {
      const parent = fieldValue(fields, head);
      const brackets = /^(?:\[\])*/.exec(rest.slice(head.length))![0];
      if (parent !== ABSENT && brackets !== '') {
        const inner = `${prefix}${head}${brackets}.`;
        const objects = elementsOf(parent, brackets.length / 2).filter(hasFields);
        return objects.map((each) => this.whyMissed(each, name, inner)).find(Boolean);
      }
      if (isArray(parent))
        return `'${prefix}${head}' is an array. Write '${prefix}${head}[]${rest.slice(head.length)}' for its elements.`;
      if (parent !== ABSENT) return hasFields(parent) ? this.whyMissed(parent, name, `${prefix}${head}.`) : undefined;
    }
    const keys = Object.keys(fields);
    const joined = JSON.stringify([prefix, keys]);
    if (this.searches.get(name)?.keys !== joined)
      this.searches.set(name, { keys: joined, found: this.nearMiss(name, prefix, [rest, ...heads], keys) });
    const meant = this.searches.get(name)!.found;
    return meant && `Did you mean '${meant}'? If it may be absent, declare its column with \`optional: true\`.`;
  }

  /**
   * Finds a key of the record that is nearly one of the name's `parts`, and returns the name with that key in its
   * place. Undefined if the rules show that the name is right.
   */
  private nearMiss(name: string, prefix: string, parts: readonly string[], keys: string[]): string | undefined {
    const declared = declarationOf(this.table, name);
    if (isSurelyMeant(declared)) return undefined;
    for (const part of parts) {
      const key = nearest(part, keys);
      if (key === undefined) continue;
      const meant = prefix + key + name.slice(prefix.length + part.length);
      if (!(declared && declarationOf(this.table, meant))) return meant;
    }
    return undefined;
  }
}

function isSurelyMeant(declared: DeclaredColumn | undefined): boolean {
  return declared !== undefined && (declared.optional === true || declared.type.kind !== 'untyped');
}

function hasKeys(record: Fields, keys: readonly string[]): boolean {
  let place = 0;
  for (const key in record) if (key !== keys[place++]) return false;
  return place === keys.length;
}

function isNested(name: string): boolean {
  return name.includes('.') || levelOf(name) !== '';
}

function isArray(value: unknown): value is Iterable<unknown> {
  return Array.isArray(value) || value instanceof Set;
}

function elementsOf(value: unknown, depth: number): unknown[] {
  if (depth === 0) return [value];
  return isArray(value) ? [...value].flatMap((each) => elementsOf(each, depth - 1)) : [];
}

/** The elements at a level. */
function valuesAt(record: Fields, level: string): unknown[] {
  const [above, field] = [parentLevel(level), fieldOf(arrayOf(level))];
  if (above === '') return elementsOf(fieldValue(record, arrayOf(level)), 1);
  return valuesAt(record, above).flatMap((each) =>
    elementsOf(field === '' ? each : hasFields(each) && fieldValue(each, field), 1),
  );
}

/** For a path into an array it is null, unless no element has the field. */
function fieldValue(record: Fields, name: string): unknown {
  const level = levelOf(name);
  if (level !== '') {
    if (fieldOf(name) === '') return fieldValue(record, arrayOf(level)) === ABSENT ? ABSENT : null;
    return valuesAt(record, level).some((each) => hasFields(each) && fieldValue(each, fieldOf(name)) !== ABSENT)
      ? null
      : ABSENT;
  }
  try {
    return findField(record, name);
  } catch (error) {
    // The record has two fields that match the name, which its tests report.
    if (error instanceof TestError) return null;
    throw error;
  }
}
