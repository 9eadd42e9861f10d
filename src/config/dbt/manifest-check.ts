import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, RowgateError } from '../../data/errors.js';
import { JinjaError } from '../../jinja/jinja-error.js';
import type { Relation } from '../../rules/graph.js';
import type { Test } from '../../rules/suite.js';
import { DEFAULT_SCHEMA } from '../../rules/target.js';
import { field, type Setting } from '../setting.js';
import type { Declaration, Package } from './declarations.js';
import { type PackageTest, testId } from './graph-nodes.js';
import { hasSameText, isSameValue, Manifest, type ManifestNode } from './manifest.js';
import { type LoadContext, lastSet, pathInPackage } from './project.js';
import { asksUnknownTarget, configCalls } from './unknown-target.js';

const RELATION_PARTS = [
  ['database', 'database'],
  ['schema', 'schema'],
  ['name', 'alias'],
] as const;

/**
 * Takes from target/manifest.json what dbt resolved, and says when it is stale. A manifest does not tell with which
 * vars or target it was made, so the files are always read too, and the two are compared node by node.
 */
export class ManifestCheck {
  readonly #context: LoadContext;
  readonly #sameTexts = new Map<string, boolean>();
  #isReported = false;

  /** Undefined if the project has no manifest that can be read. */
  static open(packages: readonly Package[], hasGivenVars: boolean): ManifestCheck | undefined {
    const { project, read } = packages[0]!.context;
    const path = join(project.targetPath, 'manifest.json');
    if (project.settings === undefined || !existsSync(path)) return undefined;
    try {
      const manifest = new Manifest(
        path,
        packages.map(({ context }) => context.project),
      );
      return new ManifestCheck(manifest, path, packages, hasGivenVars);
    } catch (error) {
      if (error instanceof RowgateError) throw error;
      const notice = `the manifest is ignored, since it can't be read (${messageOf(error)}). Run dbt parse to write it again.`;
      read.problems.notice({ file: path, line: 1 }, notice);
      return undefined;
    }
  }

  private constructor(
    private readonly manifest: Manifest,
    private readonly path: string,
    private readonly packages: readonly Package[],
    private readonly hasGivenVars: boolean,
  ) {
    this.#context = packages[0]!.context;
    this.#compareFiles();
  }

  /** The type of database that the manifest was made for. */
  get adapter(): string {
    return String(this.manifest.adapter ?? this.#context.target.type);
  }

  /** Whether the run names its target. If not, the manifest's is taken to be the one meant. */
  get #hasTarget(): boolean {
    const { name, type, profile_name } = this.#context.target;
    return profile_name !== undefined || name !== 'default' || (type !== 'duckdb' && type !== this.adapter);
  }

  /** A table as the files declare it, with what only dbt could know. */
  complete(table: Declaration): Declaration {
    const { id, name, file, code, owner } = table;
    const [enabledNode, disabledNodes] = [this.manifest.nodes.get(id), this.manifest.disabled.get(id)];
    const old = enabledNode ?? disabledNodes?.[0];
    if (old === undefined) {
      if (table.enabled && table.source !== undefined) this.#report(`it lacks ${table.source}.${name}`);
      return table;
    }
    const placed = enabledNode
      ? { ...table, relation: this.#relationOf(table, enabledNode), relationNotice: undefined }
      : table;
    const isDefined = file
      ? old.original_file_path === pathInPackage(owner, file.path)
      : table.source !== undefined || old.raw_code;
    if (!isDefined || (file && !this.#hasSameText(file.path, old)) || this.manifest.callsChangedMacro(old))
      return placed;

    const theirs = { enabled: enabledNode !== undefined && old.config?.enabled !== false, tags: old.tags ?? [] };
    const [trustsEnabled, trustsTags] = [this.#trust(table, 'enabled', old), this.#trust(table, 'tags', old)];
    const enabled =
      trustsEnabled === 'all' ? theirs.enabled : table.enabled || (trustsEnabled === 'more' && theirs.enabled);
    if (theirs.enabled !== table.enabled) {
      const fact = `${name} is ${theirs.enabled ? 'enabled' : 'disabled'} there`;
      if (trustsEnabled !== 'all') this.#report(fact);
      else if (!enabled) this.#notice(`${fact}, and so it is not tested. To decide that by the files, pass --target.`);
    }
    // Only the strongest layer's tags can be checked for an edit.
    const lastTags = old.unrendered_config?.tags;
    const more = theirs.tags.filter(
      (tag) => lastTags === undefined || hasJinja(lastTags) || [lastTags].flat().includes(tag),
    );
    const tags =
      trustsTags === 'all' ? theirs.tags : [...new Set([...table.tags, ...(trustsTags === 'more' ? more : [])])];
    if (enabled && trustsTags !== 'all' && !isSameValue(table.tags.toSorted(), [...new Set(theirs.tags)].sort()))
      this.#report(`${name} has other tags there`);
    const calls = (old.depends_on?.nodes ?? []).flatMap((parent) => {
      const node = this.manifest.nodes.get(parent);
      const version = node?.version?.toString();
      return node ? { name: node.name, source: node.source_name, package: node.package_name, version } : [];
    });
    const isSure = !this.hasGivenVars && !this.#hasTarget;
    const resolved = {
      ...code,
      error: undefined,
      calls: isSure || code.error ? [...code.calls, ...calls] : code.calls,
    };
    return { ...placed, enabled, tags, code: resolved };
  }

  /** A table's node, if the manifest is current and was made for this kind of database with the same variables. */
  currentNode({ id }: Declaration): ManifestNode | undefined {
    const isCurrent = !this.#isReported && !this.hasGivenVars && this.adapter === this.#context.target.type;
    return isCurrent ? this.manifest.nodes.get(id) : undefined;
  }

  /** Whether dbt enabled a test that the files leave to a target which this run does not know. */
  enables(test: PackageTest): boolean {
    const { name } = this.#context.target;
    if (name !== 'default' || !asksUnknownTarget(test.draft.layers, 'enabled', test.context)) return false;
    const node = this.manifest.nodes.get(testId(test, this.adapter));
    return node !== undefined && node.config?.enabled !== false;
  }

  /** Tests are always taken from the files, so that a stale manifest can't hide one. */
  compareTests(written: readonly PackageTest[], enabled: ReadonlyMap<PackageTest, { test: Test }>): void {
    const { nodes, disabled } = this.manifest;
    const ids = new Set<string>();
    for (const each of written) {
      const [id, test] = [testId(each, this.adapter), enabled.get(each)?.test];
      const config = nodes.get(id)?.config;
      ids.add(id);
      if (test && !nodes.has(id) && !disabled.has(id) && each.declaration?.file !== undefined)
        this.#report(`it lacks the test ${test.name}`);
      const { severity = test?.severity, warn_if = test?.warnIf, error_if = test?.errorIf } = config ?? {};
      const isSame =
        String(severity).toLowerCase() === test?.severity && warn_if === test.warnIf && error_if === test.errorIf;
      if (
        test &&
        !isSame &&
        !each.draft.layers.some((layer) => hasJinja([...layer.values()].map(({ value }) => value))) &&
        each.written
      )
        this.#report(`${test.name} has other thresholds there`);
    }
    for (const [id, node] of nodes) {
      const isRun = node.resource_type === 'test' && node.config?.enabled !== false;
      if (isRun && !ids.has(id)) this.#report(`it has a test ${node.name} that the files lack`);
    }
  }

  /**
   * How far the manifest's value of a key is taken: `all` where only dbt could work it out, `more` where other vars may
   * have enabled or tagged more, and `none` where the files have changed or this run has settings of its own.
   */
  #trust({ layers, code, context }: Declaration, key: string, old: ManifestNode): 'all' | 'more' | 'none' {
    const last = lastSet(layers, key);
    const isInCode = code.error !== undefined || code.configs.some((layer) => layer.has(key));
    const before = old.unrendered_config?.[key];
    // dbt keeps the Jinja of dbt_project.yml as written, and that of a properties file rendered.
    const isUnchanged = isInCode || isSameValue(last?.value, before) || (hasJinja(last?.value) && !hasJinja(before));
    if (!isUnchanged) return 'none';
    if (code.error !== undefined || !canRender(last, context)) return 'all';
    if (this.#hasTarget || this.hasGivenVars) return 'none';
    // A variable may have changed since, without a trace in the manifest.
    const written = isInCode ? configCalls(code.text).join() : JSON.stringify(last?.value ?? '');
    return /\btarget\s*[.[]/.test(written) && !/var\s*\(/.test(written) ? 'all' : 'more';
  }

  /** A run that knows its whole target finds the table as dbt would now. Any other finds it where dbt last put it. */
  #relationOf(table: Declaration, old: ManifestNode): Relation {
    const { name, source, entry, sourceEntry, layers, code, context } = table;
    const { target } = context;
    const isWhole =
      target.profile_name !== undefined || (target.name !== 'default' && target.schema !== DEFAULT_SCHEMA);
    const theirs = {
      database: old.database ?? undefined,
      schema: old.schema ?? undefined,
      name: old.identifier ?? old.alias ?? old.name,
    };
    const parts = RELATION_PARTS.map(([part, key]) => {
      const setting =
        source === undefined
          ? lastSet(layers, key)
          : part === 'name'
            ? field(entry, 'identifier')
            : field(sourceEntry, key);
      if (code.error || table.relationNotice || !canRender(setting, context)) return theirs[part];
      const isEdited =
        source === undefined
          ? old.config !== undefined &&
            !hasJinja(setting?.value) &&
            !/\btarget\s*[.[]/.test(code.text) &&
            !isSameValue(setting?.value, old.config[key])
          : !hasJinja(setting?.value) && (setting !== undefined || part !== 'database');
      if (!isWhole && !isEdited) return theirs[part];
      const ours = table.relation?.[part];
      const meant = ours ?? { ...target, name }[part];
      if (meant !== undefined && meant !== theirs[part])
        this.#report(`the ${key} of ${name} is ${theirs[part]} there, and not ${meant}`);
      return ours;
    });
    return { database: parts[0], schema: parts[1], name: parts[2] ?? name };
  }

  #compareFiles(): void {
    const olds = [...this.manifest.nodes.values(), ...[...this.manifest.disabled.values()].flat()];
    const withFiles = olds.filter(({ original_file_path = '' }) => /\.(?:sql|py|csv)$/i.test(original_file_path));
    const known = new Map(withFiles.map((old) => [`${old.package_name}/${old.original_file_path}`, old]));
    const seen = new Set<string>();
    for (const { project } of this.packages.map(({ context }) => context)) {
      for (const file of [...[...project.nodes.values()].flat(), ...project.singularTests]) {
        const path = pathInPackage(project, file.path);
        const old = known.get(`${project.name}/${path}`);
        seen.add(`${project.name}/${path}`);
        if (old === undefined) this.#report(`it lacks ${path}`);
        else if (!this.#isReported && !this.#hasSameText(file.path, old)) this.#report(`${path} has changed`);
      }
    }
    for (const [key, old] of known)
      if (!seen.has(key)) this.#report(`${old.original_file_path} of ${old.package_name} is gone`);
    for (const macro of this.manifest.changedMacros) this.#report(`the macro ${macro} has changed`);
  }

  #hasSameText(file: string, old: ManifestNode): boolean {
    if (!this.#sameTexts.has(file)) this.#sameTexts.set(file, hasSameText(file, old));
    return this.#sameTexts.get(file)!;
  }

  /** Only the first difference is told, since one `dbt parse` mends them all. */
  #report(difference: string): void {
    if (this.#isReported) return;
    this.#isReported = true;
    this.#notice(
      `the manifest is stale, or was made with other vars or another target: ${difference}. No test is left out for that. Run dbt parse to write it again.`,
    );
  }

  #notice(message: string): void {
    this.#context.read.problems.notice({ file: this.path, line: 1 }, message);
  }
}

function hasJinja(value: unknown): boolean {
  return /\{\{|\{%/.test(
    typeof value === 'string'
      ? value
      : [value]
          .flat()
          .filter((item) => typeof item === 'string')
          .join(),
  );
}

function canRender(setting: Setting | undefined, { read }: LoadContext): boolean {
  try {
    if (setting) read.render(setting);
    return true;
  } catch (error) {
    if (error instanceof JinjaError) return false;
    throw error;
  }
}
