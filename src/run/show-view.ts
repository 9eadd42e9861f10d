import { RowgateError } from '../data/errors.js';
import type { Room } from '../engine/pull.js';
import type { StoreOpener } from '../engine/state/settings.js';
import { readView } from '../export/view-file.js';
import { newIdentity, settingsOf } from './defaults.js';
import { assignInputs } from './inputs/assign-inputs.js';
import type { ViewDefinition } from './stored-failures.js';
import { StreamingRun } from './streaming-run.js';
import { untilDone } from './until-done.js';

/** Computes a view's rows from its input as it stands now. Returns what else is wrong with that input. */
export async function computeView(path: string, into: StoreOpener, room: Room): Promise<string[]> {
  const { test, suite: stored, inputs, options } = (await readView(path)) as Partial<ViewDefinition>;
  if (!test?.shape || !stored?.tables || !inputs || !options) {
    throw new RowgateError(`${path} is not a whole view. Run the test again to store it anew.`);
  }
  const suite = { ...stored, tests: [test], notices: [] };
  const settings = settingsOf(options, newIdentity(suite));
  const run = new StreamingRun(suite, await assignInputs(suite, [test], inputs, false), options, settings);
  try {
    const validation = await run.start({ ...settings, storeFor: (each) => (each === test ? into : undefined) });
    await untilDone(run.invalidRows(validation, room), undefined);
    const { results } = validation.summary();
    const own = results.at(-1);
    if (own?.status === 'error') throw new RowgateError(`${path} can't be computed: ${own.message}`);
    return results
      .slice(0, -1)
      .map(({ name, failures }) => `${name} has ${failures} failures, which the view leaves out.`);
  } finally {
    await run.release();
  }
}
