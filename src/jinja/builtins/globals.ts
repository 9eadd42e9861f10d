import { fail, JinjaError } from '../jinja-error.js';
import { spend } from '../limits.js';
import { updated } from '../python/collections.js';
import {
  Attributes,
  Callable,
  Dict,
  define,
  expectInteger,
  JinjaObject,
  own,
  repr,
  type Value,
  View,
} from '../values.js';

/** The limit of Jinja's own sandbox, which dbt uses. */
const MAX_RANGE = 100_000;

/** What `namespace()` gives: the one value whose attributes a template can set, from inside a loop too. */
export class Namespace extends JinjaObject {
  readonly type = 'Namespace';

  constructor(readonly values: Dict) {
    super();
  }

  override attribute(name: string): Value | undefined {
    return this.values.get(name);
  }

  override repr(): string {
    return `<Namespace ${repr(this.values)}>`;
  }
}

/** Thrown by dbt's `return()`, to end the macro that is running. It is an error only if none is. */
export class Return extends JinjaError {
  constructor(private readonly value: Value) {
    // Most macros end this way, and recording the stack would take longer than they do.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super('return() is used outside a macro.');
    Error.stackTraceLimit = stackTraceLimit;
  }

  static catch(work: () => Value): Value {
    try {
      return work();
    } catch (thrown) {
      if (thrown instanceof Return) return thrown.value;
      throw thrown;
    }
  }
}

function range(...bounds: Value[]): Value {
  const given = bounds.map((bound) => (typeof bound === 'bigint' ? bound : BigInt(expectInteger(bound))));
  const [start = 0n, stop = 0n, step = 1n] = given.length === 1 ? [0n, ...given] : given;
  if (step === 0n) fail("range()'s step can't be zero.");
  const length = Math.max(0, Number((stop - start + step - (step > 0n ? 1n : -1n)) / step));
  if (length > MAX_RANGE) fail(`range() gives more than ${MAX_RANGE} numbers.`);
  spend(length * Math.ceil(repr([start, stop]).length / 64));
  const items = Array.from({ length }, (_, index) => start + BigInt(index) * step);
  return new View('range', items, `${start}, ${stop}${step === 1n ? '' : `, ${step}`}`);
}

function cycler(items: readonly Value[]): Value {
  if (items.length === 0) fail('cycler() needs items.');
  let turn = 0;
  return new Attributes('Cycler', {
    get current() {
      return items[turn % items.length]!;
    },
    next: define('next', '', () => items[turn++ % items.length]!),
    reset: define('reset', '', () => {
      turn = 0;
      return null;
    }),
  });
}

function joiner(separator: Value = ', '): Value {
  let calls = 0;
  return define('joiner', '', () => (calls++ === 0 ? '' : separator));
}

const GLOBALS: Readonly<Record<string, Value>> = {
  range: define('range', 'start, stop?, step?', range),
  dict: new Callable('dict', (args, keywords) => updated(new Dict(), args, keywords)),
  namespace: new Callable('namespace', (args, keywords) => new Namespace(updated(new Dict(), args, keywords))),
  cycler: new Callable('cycler', cycler),
  joiner: define('joiner', 'sep?', joiner),
  return: define('return', 'data', (value) => {
    spend(50);
    throw new Return(value);
  }),
};

export function globalNamed(name: string): Value | undefined {
  return own(GLOBALS, name);
}
