// Compiles the CSV scanner from AssemblyScript, and embeds it in a module.
import { writeFileSync } from 'node:fs';
import { compileAssembly, isStale } from '../compile-assembly.js';

const folder = 'src/wasm/assembly/csv';
const output = 'src/formats/csv/scanner.generated.ts';

if (isStale(output, [folder])) {
  const binary = await compileAssembly(folder, '--enable simd --importMemory --memoryBase 64');
  writeFileSync(output, `export const SCANNER_BASE64: string = '${binary.toString('base64')}';\n`);
}
