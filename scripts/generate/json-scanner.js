// Compiles the JSON scanner from AssemblyScript, and embeds it in a module.
import { writeFileSync } from 'node:fs';
import { compileAssembly, isStale } from '../compile-assembly.js';

const folder = 'src/wasm/assembly/json';
const output = 'src/formats/json/scanner.generated.ts';

if (isStale(output, [folder])) {
  const binary = await compileAssembly(folder, '--enable simd --use abort=');
  writeFileSync(output, `export const JSON_SCANNER_WASM: string = '${binary.toString('base64')}';\n`);
}
