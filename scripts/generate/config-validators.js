// Compiles the schemas of `meta.rowgate` to plain code, so that a run checks its rules without loading Ajv.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import Ajv from 'ajv';
import standaloneCode from 'ajv/dist/standalone/index.js';

const output = new URL('../../src/config/meta-validators.generated.ts', import.meta.url);
const schemas = JSON.parse(readFileSync(new URL('../../src/config/meta-schemas.json', import.meta.url), 'utf8'));

// `verbose` hands each error its schema, whose description and keys make the message.
const ajv = new Ajv({
  allErrors: true,
  verbose: true,
  allowUnionTypes: true,
  messages: false,
  inlineRefs: false,
  code: { source: true, esm: true },
});
ajv.addSchema(schemas);
const exported = Object.fromEntries(['table', 'column', 'test'].map((name) => [name, `meta#/$defs/${name}`]));
const code = `// @ts-nocheck\n${standaloneCode(ajv, exported)}\n`;

if (!existsSync(output) || readFileSync(output, 'utf8') !== code) writeFileSync(output, code);
