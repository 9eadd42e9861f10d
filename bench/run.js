// usage: npm run bench -- [CASE or GROUP...] [--runs N] [--rows N]
// The groups are `everyday`, `typed`, `elements` and `memory`. --rows sets the size of their cases.
import { deepStrictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { CASES } from './cases.js';
import { DATA } from './datasets.js';
import { canPin, geometricMean, measure, median } from './measure.js';

const options = { runs: { type: 'string' }, rows: { type: 'string' } };
const { values, positionals: named } = parseArgs({ options, allowPositionals: true });
/** Scripts in bench/library, which measure within one process and print their own figures. */
const LIBRARY = ['objects', 'latency', 'soak'];
const names = [
  ...new Set(CASES.flatMap(({ group, name }) => (group ? [group, name] : [name]))),
  ...LIBRARY,
  'monitors',
];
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
      measured[place].push(run);
      if (!contender.counts) continue;
      const wanted = contender.expected ?? expected ?? contenders[0].counts(measured[0][0].stdout);
      deepStrictEqual(withoutZeros(contender.counts(run.stdout)), withoutZeros(wanted));
    }
  }
  return contenders.map(({ name }, place) => {
    const own = measured[place];
    const middle = (figure) => median(own.map((run) => run[figure]));
    const ratio = (figure) => median(own.map((run, round) => run[figure] / measured[0][round][figure]));
    return {
      name,
      seconds: middle('seconds'),
      timeRatio: ratio('seconds'),
      megabytes: middle('megabytes'),
      memoryRatio: ratio('megabytes'),
      cpu: middle('cpu'),
      mainShare: median(own.map(({ cpu, mainCpu }) => mainCpu / cpu)),
    };
  });
}

const cellsOf = ({ name, seconds, timeRatio, megabytes, memoryRatio, cpu, mainShare }) => [
  name,
  seconds.toFixed(3),
  timeRatio.toFixed(2),
  megabytes.toFixed(0),
  memoryRatio.toFixed(2),
  cpu.toFixed(2),
  `${(100 * mainShare).toFixed(1)}%`,
];

const isChosen = ({ name, group, onRequest }) =>
  named.includes(name) || (!onRequest && (named.length === 0 || named.includes(group)));

mkdirSync(DATA, { recursive: true });
console.log(`${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.version}`);
if (!canPin) console.log('There is no taskset, so processes are not held to their cores.');
console.log(
  '\n| Case | Cores | Contender | Seconds | Time ratio | Peak MB | Memory ratio | CPU seconds | Main thread |\n| --- | --- | --- | --- | --- | --- | --- | --- | --- |',
);
/** The last contender's time ratios, for each set of cases that is averaged and each count of cores. */
const averaged = new Map();
for (const each of CASES.filter(isChosen)) {
  for (const cores of each.cores.filter((count) => count <= availableParallelism())) {
    const prepared = await each.prepare(cores, values.rows && Number(values.rows));
    const results = await race(prepared, cores, Number(values.runs ?? each.runs ?? 5));
    for (const result of results) console.log(`| ${[each.name, cores, ...cellsOf(result)].join(' | ')} |`);
    if (!each.averagedIn) continue;
    const label = `${each.averagedIn} on ${cores} ${cores === 1 ? 'core' : 'cores'}`;
    averaged.set(label, [...(averaged.get(label) ?? []), results.at(-1).timeRatio]);
  }
}
for (const [label, ratios] of averaged) {
  if (ratios.length === 1) continue;
  console.log(`\n${label}: the geometric mean of ${ratios.length} time ratios is ${geometricMean(ratios).toFixed(2)}`);
}
for (const name of LIBRARY.filter((each) => named.length === 0 || named.includes(each))) {
  console.log(
    `\n${name}: ${execFileSync(process.execPath, [`bench/library/${name}.js`], { encoding: 'utf8' }).trim()}`,
  );
}
if (named.includes('monitors')) execFileSync(process.execPath, ['bench/monitors/run.js'], { stdio: 'inherit' });
