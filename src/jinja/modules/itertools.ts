import { fail } from '../jinja-error.js';
import { spend } from '../limits.js';
import { operate } from '../python/operators.js';
import {
  Attributes,
  bind,
  Callable,
  call,
  define,
  expectInteger,
  Generator,
  isTrue,
  iterate,
  type Keywords,
  readerOf,
  Tuple,
  type Value,
} from '../values.js';

type Items = Iterable<Value>;

function* count(start: Value = 0n, step: Value = 1n): Items {
  for (let next = start; ; next = operate('+', next, step)) yield next;
}

function* cycle(iterable: Value): Items {
  const items = iterate(iterable);
  while (items.length > 0) yield* items;
}

function* repeat(item: Value, times: Value = null): Items {
  for (let done = 0; times === null || done < expectInteger(times); done++) yield item;
}

function* accumulate(iterable: Value, add: Value = null, initial: Value = null): Items {
  let sum: Value | undefined;
  for (const item of initial === null ? iterate(iterable) : [initial, ...iterate(iterable)]) {
    sum = sum === undefined ? item : add === null ? operate('+', sum, item) : call(add, [sum, item]);
    yield sum;
  }
}

function* islice(iterable: Value, ...bounds: Value[]): Items {
  const [start, stop, step] = bounds.length === 1 ? [null, ...bounds] : bounds;
  const [from, stride] = [expectInteger(start ?? 0n), expectInteger(step ?? 1n)];
  if (from < 0 || stride < 1) fail("islice()'s bounds can't be negative.");
  const reader = readerOf(iterable);
  for (let index = 0; stop === null || index < expectInteger(stop!); index++) {
    const item = reader.next();
    if (item === undefined) return;
    if (index >= from && (index - from) % stride === 0) yield item;
  }
}

function* zipLongest(iterables: readonly Value[], fill: Value = null): Items {
  const readers = iterables.map(readerOf);
  for (
    let row = readers.map((each) => each.next());
    row.some((item) => item !== undefined);
    row = readers.map((each) => each.next())
  ) {
    yield new Tuple(row.map((item) => (item === undefined ? fill : item)));
  }
}

/** Every way to take one item from each pool, in order, where `allows` accepts each next index. */
function* choices(
  pools: readonly (readonly Value[])[],
  allows: (index: number, chosen: number[]) => boolean,
  chosen: number[] = [],
): Items {
  const pool = pools[chosen.length];
  if (pool === undefined) yield new Tuple(chosen.map((index, at) => pools[at]![index]!));
  for (const index of pool?.keys() ?? []) {
    spend(pools.length);
    if (allows(index, chosen)) yield* choices(pools, allows, [...chosen, index]);
  }
}

function copies<T>(item: T, times: Value): T[] {
  const length = expectInteger(times);
  spend(length < 0 ? fail("the count can't be negative.") : length);
  return new Array<T>(length).fill(item);
}

function selections(allows: (index: number, chosen: number[]) => boolean): (iterable: Value, size?: Value) => Items {
  return (iterable, size = null) => {
    const pool = iterate(iterable);
    return choices(copies(pool, size ?? BigInt(pool.length)), allows);
  };
}

function* chain(iterables: readonly Value[]): Items {
  for (const iterable of iterables) yield* iterate(iterable);
}

export function itertoolsModule(): Value {
  const named = (name: string, parameters: string, items: (...args: Value[]) => Items): Callable =>
    define(name, parameters, (...args) => new Generator(items(...args)));
  const variadic = (
    name: string,
    keyword: string,
    items: (iterables: readonly Value[], option?: Value) => Items,
  ): Callable =>
    new Callable(
      name,
      (args: readonly Value[], keywords: Keywords) => new Generator(items(args, ...bind(name, keyword, [], keywords))),
    );
  const functions = [
    named('accumulate', 'iterable, func?, initial?', accumulate),
    variadic('chain', '', chain),
    named(
      'combinations',
      'iterable, r',
      selections((index, chosen) => index > (chosen.at(-1) ?? -1)),
    ),
    named(
      'combinations_with_replacement',
      'iterable, r',
      selections((index, chosen) => index >= (chosen.at(-1) ?? 0)),
    ),
    named('compress', 'data, selectors', (data, selectors) => {
      const reader = readerOf(selectors);
      return iterate(data).filter(() => isTrue(reader.next() ?? null));
    }),
    named('count', 'start?, step?', count),
    named('cycle', 'iterable', cycle),
    named('islice', 'iterable, start, stop?, step?', islice),
    named(
      'permutations',
      'iterable, r?',
      selections((index, chosen) => !chosen.includes(index)),
    ),
    variadic('product', 'repeat?', (iterables, times = 1n) => {
      const pools = iterables.map(iterate);
      spend(pools.length * expectInteger(times));
      return choices(copies(pools, times).flat(), () => true);
    }),
    named('repeat', 'object, times?', repeat),
    named('starmap', 'function, iterable', (callee, rows) => iterate(rows).map((row) => call(callee, iterate(row)))),
    define(
      'tee',
      'iterable, n?',
      (iterable, times = 2n) => new Tuple(copies(iterate(iterable), times).map((items) => new Generator(items))),
    ),
    variadic('zip_longest', 'fillvalue?', zipLongest),
  ];
  return new Attributes('module itertools', Object.fromEntries(functions.map((each) => [each.name, each])));
}
