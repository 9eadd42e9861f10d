import { existsSync, readdirSync, statSync } from 'node:fs';

/** Whether `output` is missing, or older than one of its sources or than the build's scripts. */
export function isStale(output, sources) {
  const scripts = readdirSync('scripts/generate').map((name) => `scripts/generate/${name}`);
  const isNewer = (source) => statSync(source).mtimeMs > statSync(output).mtimeMs;
  return !existsSync(output) || [...sources, ...scripts].some(isNewer);
}

/** Compiles a folder of AssemblyScript to WebAssembly. */
export async function compileAssembly(folder, flags) {
  const { default: asc } = await import('assemblyscript/asc');
  let binary;
  const args = [`${folder}/index.ts`, ...`-O3 --runtime stub --noAssert --outFile out.wasm ${flags}`.split(' ')];
  const { error, stderr } = await asc.main(args, {
    writeFile: (_name, contents) => {
      binary = Buffer.from(contents);
    },
  });
  if (error) throw new Error(`${error.message}\n${stderr}`);
  return binary;
}
