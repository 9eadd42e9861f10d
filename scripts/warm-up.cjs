// Runs the command from its bundles, and then writes beside each the code cache of what it compiled.
const { once } = require('node:events');
const { renameSync, writeFileSync } = require('node:fs');
const threads = require('node:worker_threads');
const launch = require('./launcher.cjs');

// V8 rejects a cache that was made under other flags, so the command must not change any in this run.
require('node:v8').setFlagsFromString = () => {};

// A worker starts from this file too, and is asked to exit, since one that is terminated runs no more code.
threads.Worker = class extends threads.Worker {
  constructor(_, options) {
    super(__filename, options);
  }

  terminate() {
    this.postMessage('exit');
    return once(this, 'exit');
  }
};
threads.parentPort?.on('message', (message) => message === 'exit' && process.exit());

const bundle = threads.isMainThread ? process.env.COMMAND_BUNDLE : process.env.WORKER_BUNDLE;
const script = launch(bundle, { cached: false });
process.on('exit', () => {
  writeFileSync(`${bundle}.cache.new`, script.createCachedData());
  renameSync(`${bundle}.cache.new`, `${bundle}.cache`);
});
