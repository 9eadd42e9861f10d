import { type Code, js, Program } from '../../data/code.js';
import { copyOf, isPlain } from './copy-record.js';
import { hasFields } from './find-field.js';

type Copier = (record: unknown) => unknown;

const MOST_GENERATED_FUNCTIONS = 64;

/** Deeper than this, a record may hold a cycle. */
const QUICK_DEPTH = 16;

/**
 * A copy for code that may change it, and whose changes nobody reads. It is quicker than `copyOf`, as it leaves out
 * properties that are not enumerable, and copies an object each time that it meets it. Instances of classes stay as they are.
 */
export const disposableCopy = orCarefully(copyTree);

function orCarefully(quickly: Copier): Copier {
  return (record) => {
    try {
      return quickly(record);
    } catch {
      return copyOf(record);
    }
  };
}

/** Throws if the value nests too deep. */
function copyTree(value: unknown, depth = 0): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (depth === QUICK_DEPTH) throw new RangeError();
  if (Array.isArray(value)) return value.map((element) => copyTree(element, depth + 1));
  if (value.constructor !== Object && !isPlain(value)) return hasFields(value) ? value : copyOf(value);
  const copy: Record<string, unknown> = { ...value };
  for (const key in copy) {
    const member = copy[key];
    if (typeof member === 'object' && member !== null) copy[key] = copyTree(member, depth + 1);
  }
  return copy;
}

/**
 * The same as `disposableCopy`, for any record, and quicker for those that are nested like the sample. V8 copies an
 * object faster from code that meets only one layout, so each of the sample's paths gets a generated function.
 */
export function copierLike(sample: unknown): Copier {
  const program = new Program();
  const general = program.use(copyTree);
  const functions: Code[] = [];
  let count = 0;
  const functionFor = (like: unknown): Code => {
    if (!isNested(like) || ++count > MOST_GENERATED_FUNCTIONS) return general;
    const name = program.name();
    functions.push(js`function ${name}(value) { ${Array.isArray(like) ? ofArray(like) : ofObject(like)} }`);
    return name;
  };
  const ofArray = ([first]: unknown[]): Code => js`if (!Array.isArray(value)) return ${general}(value);
    const copy = value.slice();
    for (let at = 0; at < copy.length; at++)
      if (typeof copy[at] === 'object') copy[at] = ${functionFor(first)}(copy[at]);
    return copy;`;
  const ofObject = (like: object): Code => js`if (value?.constructor !== Object) return ${general}(value);
    const copy = { ...value };
    for (const key in copy) {
      const member = copy[key];
      if (typeof member !== 'object' || member === null) continue;
      ${Object.entries(like).flatMap(([key, member]) =>
        isNested(member) && count < MOST_GENERATED_FUNCTIONS
          ? js`if (key === ${key}) copy[${key}] = ${functionFor(member)}(member); else`
          : [],
      )}
      copy[key] = ${general}(member);
    }
    return copy;`;
  const root = functionFor(sample);
  return orCarefully(program.evaluate<Copier>(js`(() => { ${functions} return ${root}; })()`) ?? copyTree);
}

function isNested(value: unknown): value is object {
  return Array.isArray(value) || (typeof value === 'object' && value?.constructor === Object);
}
