// One table in thousands of small files, in each format in turn.
import { memoryCase } from '../memory-case.js';
import { smallFiles, WRITERS } from '../small-files.js';

const formats = Object.keys(WRITERS).map((extension) =>
  memoryCase({
    size: 5000,
    unit: `.${extension} files`,
    command: (count) => smallFiles('files', count, extension, () => 'orders'),
  }),
);

export default {
  ...formats[0],
  async prepare(cores, size) {
    const contenders = [];
    for (const format of formats) contenders.push(...(await format.prepare(cores, size)).contenders);
    return { contenders };
  },
};
