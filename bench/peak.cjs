// Preloaded into each measured process: writes its peak memory, in bytes, to descriptor 3.
const { existsSync, readFileSync, writeSync } = require('node:fs');

process.on('exit', () => {
  // On Linux, maxRSS carries over from the parent process, and VmHWM does not.
  const status = existsSync('/proc/self/status') ? readFileSync('/proc/self/status', 'utf8') : '';
  const kilobytes = /VmHWM:\s*(\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS;
  if (require('node:worker_threads').isMainThread) writeSync(3, String(kilobytes * 1024));
});
