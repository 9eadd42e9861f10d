// Compiles the schemas of `meta.rowgate` and of the history to plain code, so that a run checks them without loading Ajv.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import Ajv from 'ajv';
import standaloneCode from 'ajv/dist/standalone/index.js';

function generate(input, output, names, options) {
  const [from, to] = [input, output].map((path) => new URL(`../../src/${path}`, import.meta.url));
  const schemas = JSON.parse(readFileSync(from, 'utf8'));
  const common = { allowUnionTypes: true, messages: false, inlineRefs: false, code: { source: true, esm: true } };
  const ajv = new Ajv({ ...common, ...options }).addSchema(schemas);
  const exported = Object.fromEntries(names.map((name) => [name, `${schemas.$id}#/$defs/${name}`]));
  const code = `// @ts-nocheck\n${standaloneCode(ajv, exported)}\n`;
  if (!existsSync(to) || readFileSync(to, 'utf8') !== code) writeFileSync(to, code);
}

// `verbose` hands each error its schema, whose description and keys make the message.
generate('config/meta-schemas.json', 'config/meta-validators.generated.ts', ['table', 'column', 'test'], {
  allErrors: true,
  verbose: true,
});
generate('history/record-schema.json', 'history/record-validator.generated.ts', ['record']);
