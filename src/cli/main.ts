import type { Worker } from 'node:worker_threads';
import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { exitStatusOf } from './exit-status.js';
import { outputError } from './options.js';

const COMMANDS: Readonly<Record<string, (earlyWorker: Worker | undefined) => Promise<Command>>> = {
  test: async (earlyWorker) => (await import('./test-command.js')).testCommand(earlyWorker),
  list: async () => (await import('./list-command.js')).listCommand(),
  show: async () => (await import('./show-command.js')).showCommand(),
  explain: async () => (await import('./explain-command.js')).explainCommand(),
  history: async () => (await import('./history-command.js')).historyCommand(),
  init: async () => (await import('./init-command.js')).initCommand(),
  baseline: async () => (await import('./baseline-command.js')).baselineCommand(),
  calibrate: async () => (await import('./calibrate-command.js')).calibrateCommand(),
  compile: async () => (await import('./compile-command.js')).compileCommand(),
  ddl: async () => (await import('./ddl-command.js')).ddlCommand(),
};

/** @param earlyWorker What `startEarlyWorker` gave. */
export async function main(earlyWorker: Worker | undefined): Promise<void> {
  // Node exits 0 when the event loop is empty, and 1 on an uncaught error. Either could be mistaken for a verdict.
  let hasEnded = false;
  process.on('exit', () => {
    if (!hasEnded) process.exitCode = exitStatusOf(new Error('The command stopped before its end.'));
  });

  const program = new Command('rowgate')
    .description("Runs dbt's data tests on files, streams and databases, and keeps every failing row.")
    .version(manifest.version)
    .configureOutput({ outputError })
    .exitOverride();

  // Only help, and a name that is no command's, need them all.
  const named = process.argv[2] ?? '';
  for (const load of Object.hasOwn(COMMANDS, named) ? [COMMANDS[named]!] : Object.values(COMMANDS)) {
    const command = await load(earlyWorker);
    program.addCommand(
      command
        .configureOutput({ outputError })
        .exitOverride()
        .showHelpAfterError(`See rowgate ${command.name()} --help.`),
    );
  }

  // A failed write is handled in its callback. Without a listener, the error event would also crash the process.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

  await program
    .parseAsync()
    .catch((error: unknown) => {
      process.exitCode = exitStatusOf(error);
    })
    .finally(() => {
      hasEnded = true;
      // An input that is still open, such as an idle pipe, must not keep a finished run alive.
      process.stderr.write('', () => process.stdout.write('', () => process.exit()));
    });
}
