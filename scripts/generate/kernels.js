// Compiles the AssemblyScript into one module, and embeds it with the signature of each kernel.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { compileAssembly, isStale } from '../compile-assembly.js';

const folder = 'src/wasm/assembly';
const output = 'src/wasm/kernels.generated.ts';
/**
 * Shared memory can grow without ending the views of it. It stops at 2 GB, so that an address fits an Int32Array.
 * `--debug` keeps the functions' names for profiles.
 */
const FLAGS =
  '--enable simd,threads --importMemory --sharedMemory --initialMemory 1 --maximumMemory 32767 --use abort= --debug';

const sources = readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`);

if (isStale(output, sources)) {
  const binary = await compileAssembly(folder, FLAGS);
  const text = sources
    .filter((path) => path.endsWith('.ts'))
    .map((path) => readFileSync(path, 'utf8'))
    .join('');
  const signatures = WebAssembly.Module.exports(new WebAssembly.Module(binary))
    .filter(({ kind }) => kind === 'function')
    .map(({ name }) => {
      const [, parameters, result] = new RegExp(`export function ${name}\\(([^)]*)\\): (\\w+)`).exec(text);
      const numbers = parameters.replaceAll(/: \w+/g, ': number').replaceAll(/\s+/g, ' ');
      return `  ${name}(${numbers}): ${result === 'void' ? 'void' : 'number'};\n`;
    });
  const binaryText = `export const KERNELS_BASE64: string = '${binary.toString('base64')}';\n`;
  writeFileSync(output, `export interface Kernels {\n${signatures.join('')}}\n${binaryText}`);
}
