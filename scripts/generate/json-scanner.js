// Compiles the JSON scanner to WebAssembly, and embeds it so that a bundle needs no second file.
import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const folder = fileURLToPath(new URL('../../src/read/json', import.meta.url));
const output = join(folder, 'scanner.generated.ts');
const sources = [
  fileURLToPath(import.meta.url),
  join(folder, 'codes.ts'),
  ...readdirSync(join(folder, 'assembly')).map((file) => join(folder, 'assembly', file)),
];

if (!existsSync(output) || sources.some((source) => statSync(source).mtimeMs > statSync(output).mtimeMs)) {
  const { main } = await import('assemblyscript/asc');
  const flags = ['-O3', '--noAssert', '--enable', 'simd', '--runtime', 'stub', '--use', 'abort='];
  const { error, stderr } = await main(['assembly/index.ts', '--baseDir', folder, '--outFile', 'scanner', ...flags], {
    writeFile(_, wasm) {
      writeFileSync(output, `export const JSON_SCANNER_WASM =\n  '${Buffer.from(wasm).toString('base64')}';\n`);
    },
  });
  if (error) throw new Error(`The JSON scanner does not compile:\n${stderr}`);
}
