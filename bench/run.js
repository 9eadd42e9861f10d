// usage: npm run bench -- [CASE...] [--runs N]
import { deepStrictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { CASES } from './cases.js';
import { DATA } from './datasets.js';
import { canPin, measure, median } from './measure.js';

const { values, positionals: named } = parseArgs({ options: { runs: { type: 'string' } }, allowPositionals: true });
/** Scripts in bench/library, which measure within one process and print their own figures. */
const LIBRARY = ['objects', 'latency', 'soak'];
const names = [...CASES.map(({ name }) => name), ...LIBRARY];
const unknown = named.find((name) => !names.includes(name));
if (unknown) throw new Error(`There is no case '${unknown}'. The cases are ${names.join(', ')}.`);

const withoutZeros = (counts) => Object.fromEntries(Object.entries(counts).filter(([, count]) => count !== 0));

/** Runs the contenders in turn, round after round, so that a slow spell of the machine falls on them all. */
async function race({ contenders, expected }, cores, runs) {
  const measured = contenders.map(() => []);
  for (let round = 0; round < runs; round++) {
    for (const [place, contender] of contenders.entries()) {
      if (round >= (contender.runs ?? runs)) continue;
      contender.before?.();
      const run = await measure({ ...contender, cores });
      if (contender.counts)
        deepStrictEqual(withoutZeros(contender.counts(run.stdout)), withoutZeros(contender.expected ?? expected));
      measured[place].push(run);
    }
  }
  return contenders.map(({ name }, place) => {
    const own = measured[place];
    const ratio = (figure) => median(own.map((run, round) => run[figure] / measured[0][round][figure])).toFixed(2);
    const middle = (figure) => median(own.map((run) => run[figure]));
    const mainShare = `${(100 * median(own.map(({ cpu, mainCpu }) => mainCpu / cpu))).toFixed(1)}%`;
    const [time, memory] = [
      [middle('seconds').toFixed(3), ratio('seconds')],
      [middle('megabytes').toFixed(0), ratio('megabytes')],
    ];
    return [name, ...time, ...memory, middle('cpu').toFixed(2), mainShare];
  });
}

mkdirSync(DATA, { recursive: true });
console.log(`${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.version}`);
if (!canPin) console.log('There is no taskset, so processes are not held to their cores.');
console.log(
  '\n| Case | Cores | Contender | Seconds | Time ratio | Peak MB | Memory ratio | CPU seconds | Main thread |\n| --- | --- | --- | --- | --- | --- | --- | --- | --- |',
);
for (const each of CASES.filter(({ name, onRequest }) => (named.length > 0 ? named.includes(name) : !onRequest))) {
  for (const cores of each.cores.filter((count) => count <= availableParallelism())) {
    const rows = await race(await each.prepare(cores), cores, Number(values.runs ?? each.runs ?? 5));
    for (const row of rows) console.log(`| ${[each.name, cores, ...row].join(' | ')} |`);
  }
}
for (const name of LIBRARY.filter((each) => named.length === 0 || named.includes(each))) {
  console.log(
    `\n${name}: ${execFileSync(process.execPath, [`bench/library/${name}.js`], { encoding: 'utf8' }).trim()}`,
  );
}
