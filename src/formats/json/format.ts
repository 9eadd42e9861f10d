import { Lookahead } from '../bytes/lookahead.js';
import type { Format } from '../format.js';

export const jsonLines: Format<'jsonl'> = {
  name: 'jsonl',
  extensions: ['.jsonl', '.ndjson'],
  reader: {
    kind: 'text',
    // A CSV header may start with a bracket too, so what follows it counts.
    signature: /^\{\s*["}]/,
    open: async (text, options) => (await import('./open-json.js')).openJson(text, options, 'lines'),
  },
  createDecoder: async (spec) => (await import('./json-lines-decoder.js')).createJsonLinesDecoder(spec),
  writer: {
    hasLines: true,
    isJson: true,
    createEncoder: async ({ columns }) => (await import('./json-lines-encoder.js')).jsonLinesEncoder(columns),
    readRows: async (path) => (await import('./json-lines-encoder.js')).readJsonLinesRows(path),
  },
  copy: {
    createCopier: async (first, { notify }) => new (await import('../text-copier.js')).TextCopier(first, notify),
  },
};

export const json: Format<'json'> = {
  name: 'json',
  extensions: ['.json'],
  reader: {
    kind: 'text',
    signature: /^\[\s*([[\]{"]|$)/,
    // Many files that are named .json hold JSON Lines.
    async open(text, options) {
      const ahead = new Lookahead(text);
      const layout = (await ahead.readTextStart()).startsWith('[') ? 'array' : 'lines';
      return (await import('./open-json.js')).openJson(ahead.from(0), options, layout);
    },
  },
  copy: {
    async createCopier(first, { notify }) {
      const { TextCopier } = await import('../text-copier.js');
      return new TextCopier(first, notify, { list: { start: '[\n', separator: ',\n', end: '\n]\n' } });
    },
  },
};
