import { existsSync, readdirSync, statSync } from 'node:fs';

/** Whether `output` is missing, or older than a file in one of the folders or than the build's scripts. */
export function isStale(output, folders) {
  const sources = [...folders, 'scripts/generate'].flatMap((folder) =>
    readdirSync(folder).map((name) => `${folder}/${name}`),
  );
  return !existsSync(output) || sources.some((source) => statSync(source).mtimeMs > statSync(output).mtimeMs);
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
