// Preloaded into each measured process: writes its peak memory and its processor time to descriptor 3, as JSON.
const { existsSync, readFileSync, writeSync } = require('node:fs');

const read = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');

process.on('exit', () => {
  if (!require('node:worker_threads').isMainThread) return;
  // On Linux, maxRSS carries over from the parent process, and VmHWM does not.
  const kilobytes = /VmHWM:\s*(\d+)/.exec(read('/proc/self/status'))?.[1] ?? process.resourceUsage().maxRSS;
  const { user, system } = process.cpuUsage();
  const mainNanoseconds = Number.parseInt(read(`/proc/self/task/${process.pid}/schedstat`), 10);
  writeSync(
    3,
    JSON.stringify({ megabytes: kilobytes / 1024, cpu: (user + system) / 1e6, mainCpu: mainNanoseconds / 1e9 }),
  );
});
