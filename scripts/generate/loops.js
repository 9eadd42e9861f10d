// Compiles the engine's hottest loops to WebAssembly, and that to JavaScript for where there is none.
import { writeFileSync } from 'node:fs';
import { compileAssembly, isStale } from '../compile-assembly.js';

const folder = 'src/wasm/assembly';
const output = 'src/wasm/loops.generated.js';

if (isStale(output, [folder])) {
  const binary = await compileAssembly(
    folder,
    '--initialMemory 1 --disable bulk-memory,sign-extension,nontrapping-f2i',
  );
  const { default: binaryen } = await import('assemblyscript/binaryen');
  const [fallback] = /^function asmFunc\(.*?^}/ms.exec(binaryen.readBinary(binary).emitAsmjs());
  // As TypeScript, its comparisons would read as type arguments.
  const code = `export const LOOPS_BASE64 = '${binary.toString('base64')}';\nexport const instantiateInJavaScript = () => (${fallback})({});\n`;
  const types = 'export const LOOPS_BASE64: string;\nexport function instantiateInJavaScript(): unknown;\n';
  writeFileSync(output.replace(/js$/, 'd.ts'), types);
  writeFileSync(output, code);
}
