// Preloaded into a process and its workers, to make one call of a Node built-in go wrong. It knows nothing of rowgate.
// FAULT is JSON: `at` is a key of POINTS, `nth` the call that goes wrong, `does` a key of ACTIONS, and `mark` a file
// that is written when it happens. `file` is the input, for the points and actions that need one.
const fs = require('node:fs');
const threads = require('node:worker_threads');

const { at, nth = 1, does = 'throw', inWorker = false, file, text, mark } = JSON.parse(process.env.FAULT);
const { writeFileSync, statSync, fstatSync } = fs;
let calls = 0;

const ACTIONS = {
  throw() {
    throw new Error('injected fault');
  },
  'throw later': () => void setImmediate(ACTIONS.throw),
  exit: () => process.exit(0),
  hang: () => new Promise(() => {}),
  shrink: () => fs.truncateSync(file, statSync(file).size >> 1),
};

/** Gives a value only if that is to stand for the call's result. */
function reach() {
  if (++calls !== nth) return undefined;
  writeFileSync(mark, '');
  return ACTIONS[does]();
}

function before(owner, names, applies = () => true) {
  for (const name of names) {
    const original = owner[name];
    owner[name] = function (...args) {
      return (applies(this?.fd ?? args[0]) ? reach() : undefined) ?? original.apply(this, args);
    };
  }
}

function statOf(target) {
  return typeof target === 'number' ? fstatSync(target) : statSync(target.path ?? target, { throwIfNoEntry: false });
}

/** Patches the calls on files: with a callback, synchronous, with a promise, and on a handle. */
function onFiles(names, applies) {
  const test = (target) => target !== mark && applies(statOf(target), target);
  const present = (owner, suffix = '') => names.map((name) => name + suffix).filter((name) => name in owner);
  before(fs, [...present(fs), ...present(fs, 'Sync')], test);
  before(fs.promises, present(fs.promises), test);
  const { open } = fs.promises;
  fs.promises.open = async (...args) => {
    const handle = await open(...args);
    before(handle, present(handle), test);
    return handle;
  };
}

const WRITES = ['write', 'writev', 'writeFile', 'appendFile', 'copyFile'];

const POINTS = {
  start: reach,
  read: () => onFiles(['read', 'readFile'], (stats) => stats?.ino === statSync(file).ino),
  write: () => onFiles(WRITES, (stats) => stats === undefined || (stats.isFile() && stats.nlink > 0)),
  spill: () => onFiles(WRITES, (stats) => stats?.isFile() && stats.nlink === 0),
  sync: () => onFiles(['sync', 'fsync', 'fdatasync'], (stats) => stats.isFile()),
  rename: () => onFiles(['rename'], () => true),
  print: () => before(process.stdout, ['write'], () => true),
  message: () => before(threads.MessagePort.prototype, ['postMessage']),
  /** A cell that holds `text` is turned into a string. */
  decode() {
    for (const [owner, name] of [
      [Buffer.prototype, 'toString'],
      [Buffer.prototype, 'utf8Slice'],
      [Buffer.prototype, 'latin1Slice'],
      [TextDecoder.prototype, 'decode'],
    ]) {
      const original = owner[name];
      owner[name] = function (...args) {
        const decoded = original.apply(this, args);
        if (decoded.includes(text)) reach();
        return decoded;
      };
    }
  },
  wasm() {
    const { get } = Object.getOwnPropertyDescriptor(WebAssembly.Instance.prototype, 'exports');
    Object.defineProperty(WebAssembly.Instance.prototype, 'exports', {
      get() {
        const exports = { ...get.call(this) };
        before(
          exports,
          Object.keys(exports).filter((name) => typeof exports[name] === 'function'),
        );
        return exports;
      },
    });
  },
};

if (threads.isMainThread !== inWorker) POINTS[at]();
require('node:module').syncBuiltinESMExports();
