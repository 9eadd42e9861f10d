// Preloaded into every thread. A worker notes how many records it checked, so that a run on one thread can't pass for two.
const { appendFileSync } = require('node:fs');
const { isMainThread, MessagePort } = require('node:worker_threads');

const { postMessage } = MessagePort.prototype;
if (!isMainThread) {
  MessagePort.prototype.postMessage = function (message, transfers) {
    if (message?.result?.checks) appendFileSync('checked-by-workers', `${message.result.length}\n`);
    postMessage.call(this, message, transfers);
  };
}
