import type { Worker } from 'node:worker_threads';
import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { baselineCommand } from './baseline-command.js';
import { calibrateCommand } from './calibrate-command.js';
import { compileCommand } from './compile-command.js';
import { ddlCommand } from './ddl-command.js';
import { exitStatusOf } from './exit-status.js';
import { explainCommand } from './explain-command.js';
import { initCommand } from './init-command.js';
import { listCommand } from './list-command.js';
import { outputError } from './options.js';
import { showCommand } from './show-command.js';
import { testCommand } from './test-command.js';

/** @param earlyWorker What `startEarlyWorker` gave. */
export function main(earlyWorker: Worker | undefined): void {
  const program = new Command('rowgate')
    .description("Runs dbt's data tests on files and streams, and keeps every failing row.")
    .version(manifest.version)
    .configureOutput({ outputError })
    .exitOverride();

  for (const command of [
    testCommand(earlyWorker),
    listCommand(),
    showCommand(),
    explainCommand(),
    initCommand(),
    baselineCommand(),
    calibrateCommand(),
    compileCommand(),
    ddlCommand(),
  ]) {
    program.addCommand(
      command
        .configureOutput({ outputError })
        .exitOverride()
        .showHelpAfterError(`See rowgate ${command.name()} --help.`),
    );
  }

  // A failed write is handled in its callback. Without a listener, the error event would also crash the process.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

  // Node exits 0 when the event loop is empty, and 1 on an uncaught error. Either could be mistaken for a verdict.
  let hasEnded = false;
  process.on('exit', () => {
    if (!hasEnded) process.exitCode = exitStatusOf(new Error('The command stopped before its end.'));
  });

  program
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
