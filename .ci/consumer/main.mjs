import { scenario } from './scenario.mjs';

// Node exits 0 if the event loop empties before the scenario's end.
process.exitCode = 1;
scenario(new RegExp(process.argv[2])).then(() => {
  process.exitCode = 0;
});
