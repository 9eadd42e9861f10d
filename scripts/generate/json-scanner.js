// Compiles the JSON scanner to WebAssembly, and embeds it so that a bundle needs no second file.
import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const folder = fileURLToPath(new URL('../../src/read/json', import.meta.url));
const output = join(folder, 'scanner.generated.ts');
const sources = [
  fileURLToPath(import.meta.url),
  join(folder, 'codes.ts'),
  ...['assembly', '../csv/assembly'].flatMap((part) =>
    readdirSync(join(folder, part)).map((file) => join(folder, part, file)),
  ),
];

if (!existsSync(output) || sources.some((source) => statSync(source).mtimeMs > statSync(output).mtimeMs)) {
  const { main } = await import('assemblyscript/asc');
  const flags = ['-O3', '--noAssert', '--enable', 'simd', '--runtime', 'stub', '--use', 'abort='];
  const { error, stderr } = await main(
    ['json/assembly/index.ts', '--baseDir', join(folder, '..'), '--outFile', 'scanner', ...flags],
    {
      writeFile(_, wasm) {
        writeFileSync(output, `export const JSON_SCANNER_WASM =\n  '${Buffer.from(wasm).toString('base64')}';\n`);
      },
    },
  );
  if (error) throw new Error(`The JSON scanner does not compile:\n${stderr}`);
}
