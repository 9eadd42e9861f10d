// Starts the bundled command from V8's code cache, which saves compiling it at each start. V8 ignores a cache that
// another version made, and then compiles as usual.
const { readFileSync } = require('node:fs');
const { Script } = require('node:vm');

/** Node's modules that take a while to load, and that most runs never call. */
const SELDOM_USED = /^node:(?:child_process|fs\/promises|module|os|timers\/promises|v8|zlib)$/;
const requireAtUse = Object.assign(
  (name) => (SELDOM_USED.test(name) ? new Proxy({}, { get: (_, key) => require(name)[key] }) : require(name)),
  require,
);

module.exports = function launch(bundle, { cached, earlyWorker }) {
  const cachedData = cached ? readFileSync(`${bundle}.cache`) : undefined;
  const script = new Script(readFileSync(bundle, 'latin1'), { filename: bundle, cachedData });
  script.runInThisContext()(requireAtUse, bundle, earlyWorker);
  return script;
};
