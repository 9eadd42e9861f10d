// Compiles the CSV scanner from AssemblyScript, and embeds it in a module.
import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';

const folder = 'src/read/csv/assembly';
const output = 'src/read/csv/scanner.generated.ts';
const sources = [...readdirSync(folder).map((name) => `${folder}/${name}`), 'scripts/generate/scanner.js'];
const changedAt = (path) => statSync(path).mtimeMs;

if (!existsSync(output) || sources.some((source) => changedAt(source) > changedAt(output))) {
  const { default: asc } = await import('assemblyscript/asc');
  const flags = '-O3 --enable simd --runtime stub --noAssert --importMemory --memoryBase 64 --outFile scanner.wasm';
  let binary;
  const { error, stderr } = await asc.main([`${folder}/index.ts`, ...flags.split(' ')], {
    writeFile: (_name, contents) => {
      binary = Buffer.from(contents);
    },
  });
  if (error) throw new Error(`${error.message}\n${stderr}`);
  writeFileSync(output, `export const SCANNER_BASE64: string = '${binary.toString('base64')}';\n`);
}
