/**
 * Zod finds out that a schema is asynchronous by trying it synchronously, and drops the promise that it then meets. If
 * that one rejects, Node ends the process. Zod has no hook for this and its asynchronous mode is slower, so the
 * caller's functions in the schema are wrapped. Outside a trial by rowgate, a wrapper only passes the call on.
 */

type Members = Record<string, unknown>;

interface ZodPart {
  /** Zod 4's. */
  readonly _zod?: Members & { readonly def?: Members };
  /** Zod 3's. */
  readonly _def?: Members;
}

const wrappers = new WeakSet<object>();
let isTrial = false;

/** Gives a `validate` that leaves no promise of the schema's without a handler. */
export function withSafeTrial(schema: object, validate: (record: unknown) => unknown): (record: unknown) => unknown {
  let isWrapped = false;
  return (record) => {
    // Not sooner, since a recursive schema may refer to one that is defined after the rules.
    if (!isWrapped) wrapWithin(schema);
    isWrapped = true;
    isTrial = true;
    try {
      return validate(record);
    } finally {
      isTrial = false;
    }
  };
}

/** The members of a schema's definition that hold other schemas or checks, in either version. */
const INNER =
  /^(shape|catchall|checks|element|items|rest|options|left|right|in|out|schema|type|(inner|key|value)Type)$/;
/** A recursive schema may make new parts each time that it is asked for them, without end. */
const MOST_PARTS = 10_000;

function wrapWithin(schema: object): void {
  const parts = new Set<unknown>([schema]);
  for (const part of parts) {
    if (parts.size > MOST_PARTS) return;
    if (typeof part !== 'object' || part === null) continue;
    const internals = (part as ZodPart)._zod;
    const definition = internals?.def ?? (part as ZodPart)._def;
    if (definition === undefined) {
      for (const inner of Object.values(part)) parts.add(inner);
      continue;
    }
    if (definition.check === 'custom') wrap(internals, 'check');
    // Zod 4 would chain more promises to a transform's, and drop those.
    wrap(definition, 'transform', true);
    for (const key of ['refinement', 'transform']) wrap(definition.effect as Members | undefined, key);
    if (typeof definition.getter === 'function') parts.add(internals?.innerType ?? definition.getter());
    for (const key of Object.keys(definition).filter((each) => INNER.test(each))) {
      const inner = definition[key];
      parts.add(typeof inner === 'function' ? inner() : inner);
    }
  }
}

/** @param endsTrial A promise ends the trial with an error, on which Zod starts again asynchronously. */
function wrap(holder: Members | undefined, key: string, endsTrial = false): void {
  const original = holder?.[key];
  if (typeof original !== 'function' || wrappers.has(original)) return;
  const wrapper = function (this: unknown, value: unknown, context: unknown): unknown {
    const result = original.call(this, value, context);
    if (!(isTrial && result instanceof Promise)) return result;
    result.catch(() => {});
    isTrial = false;
    if (endsTrial) throw new Error('The schema is asynchronous.');
    return result;
  };
  wrappers.add(wrapper);
  Reflect.set(holder!, key, wrapper);
}
