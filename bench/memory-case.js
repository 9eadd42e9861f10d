import { OUT, rowgate } from './contenders.js';

/**
 * A case for bench/memory. It runs the command under a memory limit at a tenth of `size` and at `size`, so the second
 * line of its results gives the peak, and as its time ratio what ten times the size costs.
 *
 * `command(size)` makes the data and gives the `inputs`, the `rules` and the `expected` counts of failures by test.
 * It may add any option of the `rowgate` contender, such as `flags`, `feeder` or `before`.
 */
export const memoryCase = ({ size, unit = 'records', runs = 3, command }) => ({
  cores: [2],
  runs,
  async prepare(cores, largest = size) {
    const contenders = [];
    for (const each of [Math.round(largest / 10), largest]) {
      const { inputs, rules, flags = ['--export', OUT], ...options } = await command(each);
      const name = `rowgate, ${each.toLocaleString('en-US')} ${unit}`;
      contenders.push(rowgate(inputs, rules, cores, { name, flags: [...flags, '--max-memory', '256MB'], ...options }));
    }
    return { contenders };
  },
});
