import { columnarOutput } from '../columnar/columnar-output.js';
import type { Format } from '../format.js';

export const arrow: Format<'arrow'> = {
  name: 'arrow',
  extensions: ['.arrow', '.arrows', '.feather', '.ipc'],
  reader: {
    kind: 'binary',
    signatures: ['ARROW1\0\0', '\xff\xff\xff\xff'],
    open: async (source, options) => (await import('./open-arrow.js')).openArrow(source, options),
  },
  ...columnarOutput(async () => (await import('./arrow-encoder.js')).ArrowFileEncoder),
};
