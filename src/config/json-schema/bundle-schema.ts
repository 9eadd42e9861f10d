import type { JsonSchemaBundle } from '../../rules/shape.js';
import type { TextReader } from '../read-text.js';
import { DRAFT_04, upgradeDraft04 } from './draft-04.js';
import { draftOf, readSchemaFile, schemaChecker, schemaError } from './schema-files.js';
import { fromPointer, isObject, referenceTo, type SchemaObject, subschemasOf, valueAt } from './subschemas.js';

/** Where a schema stands in its file, and the URI that its references are relative to. */
interface Site {
  readonly url: string;
  readonly steps: readonly string[];
  readonly base: string;
}

const REFERENCES = ['$ref', '$dynamicRef', '$recursiveRef'];
const IDENTIFIERS = ['$schema', '$id', '$anchor', '$dynamicAnchor', '$recursiveAnchor', '$async'];

/**
 * Gathers a schema and the local files that it refers to, and changes them in place: every reference becomes a file's
 * key and a pointer, so that nothing later has to know about `$id` and anchors. Nothing is ever fetched.
 */
export function bundleSchema(url: string, document: unknown, files: TextReader): JsonSchemaBundle {
  const draft = draftOf(url, document);
  const bundler = new Bundler(schemaChecker(draft), files);
  bundler.add(url, document);
  bundler.resolveAll(url);
  const documents = [...bundler.documents].map(([each, content]) => [bundler.keyOf(each), content]);
  return { root: bundler.keyOf(url), draft, documents: Object.fromEntries(documents) };
}

class Bundler {
  readonly documents = new Map<string, unknown>();
  private readonly inDraft04 = new Set<string>();
  private readonly sites = new Map<SchemaObject, Site>();
  private readonly named = new Map<string, Site>();
  private readonly dynamicAnchors: (Site & { readonly name: string })[] = [];

  constructor(
    private readonly checkSchema: (url: string, document: unknown) => void,
    private readonly files: TextReader,
  ) {}

  add(url: string, document: unknown): void {
    const stated = isObject(document) ? document.$schema : undefined;
    // A file that states no draft has that of the root.
    const [root = ''] = this.documents.keys();
    if (stated === undefined ? this.inDraft04.has(root) : DRAFT_04.test(String(stated))) this.inDraft04.add(url);
    this.check(url, document);
    this.documents.set(url, document);
    const site = { url, steps: [], base: url };
    this.named.set(url, isObject(document) ? this.index(document, site) : site);
  }

  /** A document's key in the bundle. It is not the URL, which Ajv would normalize. */
  keyOf(url: string): string {
    return `document-${[...this.documents.keys()].indexOf(url)}`;
  }

  resolveAll(root: string): void {
    const links: [SchemaObject, string, Site][] = [];
    // Files that are added on the way join the end of this loop.
    for (const [schema, site] of this.sites) {
      for (const keyword of REFERENCES) {
        const reference = schema[keyword];
        if (typeof reference === 'string') links.push([schema, keyword, this.resolve(reference, site)]);
      }
    }
    for (const [schema, keyword, found] of links) {
      const { url, steps } = keyword === '$ref' ? found : this.dynamicTarget(found, this.named.get(root)!);
      const $ref = referenceTo(this.keyOf(url), steps);
      delete schema[keyword];
      if (keyword === '$ref') schema.$ref = $ref;
      else schema.allOf = [...((schema.allOf as unknown[] | undefined) ?? []), { $ref }];
    }
    for (const schema of this.sites.keys()) for (const keyword of IDENTIFIERS) delete schema[keyword];
  }

  private check(url: string, schema: unknown): void {
    if (this.inDraft04.has(url)) upgradeDraft04(schema);
    this.checkSchema(url, schema);
  }

  private index(schema: SchemaObject, outer: Site): Site {
    const id = typeof schema.$id === 'string' ? absolute(schema.$id, outer.base) : undefined;
    const site = { ...outer, base: id?.split('#')[0] ?? outer.base };
    this.sites.set(schema, site);
    if (id !== undefined) this.named.set(id.replace(/#$/, ''), site);
    for (const anchor of [schema.$anchor, schema.$dynamicAnchor]) {
      if (typeof anchor === 'string') this.named.set(`${site.base}#${anchor}`, site);
    }
    const name = schema.$recursiveAnchor === true ? '' : schema.$dynamicAnchor;
    if (typeof name === 'string') this.dynamicAnchors.push({ ...site, name });
    for (const [steps, inner] of subschemasOf(schema)) this.index(inner, { ...site, steps: [...site.steps, ...steps] });
    return site;
  }

  private resolve(reference: string, from: Site): Site {
    const [address = '', fragment = ''] = reference.split('#');
    const resource = this.named.get(absolute(address, from.base) ?? '') ?? this.load(address, from);
    const pointer = decodeURIComponent(fragment);
    const site = /^[^/]/.test(pointer)
      ? this.named.get(`${resource.base}#${pointer}`)
      : { ...resource, steps: [...resource.steps, ...fromPointer(pointer)] };
    const target = site && valueAt(this.documents.get(site.url), site.steps);
    if (site === undefined || (!isObject(target) && typeof target !== 'boolean')) {
      throw schemaError(from.url, `refers to '${reference}', but there is no schema at that place.`);
    }
    // It may stand under a key that holds no schemas by the draft, as OpenAPI's `components` does.
    if (isObject(target) && !this.sites.has(target)) {
      this.check(site.url, target);
      this.index(target, site);
    }
    return site;
  }

  /** A relative reference means the file beside this one, whatever web address the `$id` claims. */
  private load(address: string, from: Site): Site {
    const url = [from.base, from.url]
      .map((base) => absolute(address, base))
      .find((each) => each?.startsWith('file:///'));
    if (url === undefined) {
      throw schemaError(from.url, `refers to '${address}', but $ref reaches local files only. Save a copy beside it.`);
    }
    if (!this.named.has(url)) this.add(url, readSchemaFile(url, this.files));
    return this.named.get(url)!;
  }

  /**
   * Resolves `$dynamicRef`, which means the outermost anchor of its name. That can be done ahead of validation only if
   * it is the root's anchor, or the only one.
   */
  private dynamicTarget(found: Site, root: Site): Site {
    const place = referenceTo(found.url, found.steps);
    const name = this.dynamicAnchors.find(({ url, steps }) => referenceTo(url, steps) === place)?.name;
    const rivals = this.dynamicAnchors.filter((anchor) => anchor.name === name);
    const target = rivals.length > 1 ? rivals.find(({ base }) => base === root.base) : found;
    if (target !== undefined) return target;
    throw schemaError(
      found.url,
      `has a dynamic anchor '${name}' that other schemas override. Set it in the root schema.`,
    );
  }
}

function absolute(reference: string, base: string): string | undefined {
  if (reference === '' || reference.startsWith('#')) return base + reference;
  return URL.canParse(reference, base) ? new URL(reference, base).href : undefined;
}
