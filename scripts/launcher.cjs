// Starts the bundled command from V8's code cache, which saves compiling it at each start. V8 ignores a cache that
// another version made, and then compiles as usual.
const { readFileSync } = require('node:fs');
const { Script } = require('node:vm');

module.exports = function launch(bundle, { cached, earlyWorker }) {
  const cachedData = cached ? readFileSync(`${bundle}.cache`) : undefined;
  const script = new Script(readFileSync(bundle, 'latin1'), { filename: bundle, cachedData });
  script.runInThisContext()(require, bundle, earlyWorker);
  return script;
};
