import { lastValueFrom } from 'rxjs';
import { RowgateError } from '../data/errors.js';
import type { Message } from '../engine/messages.js';
import { acknowledge, waitFor } from '../engine/pull.js';
import type { StoreOpener } from '../engine/state/settings.js';
import { readView } from '../export/view-file.js';
import { newIdentity, settingsOf } from './defaults.js';
import { FileRun } from './file-run.js';
import { assignInputs } from './inputs/assign-inputs.js';
import type { Pace } from './pace.js';
import type { ViewDefinition } from './stored-failures.js';

/** Computes a view's rows from its input as it is now. Returns notices about failures of the built-in checks. */
export async function computeView(path: string, into: StoreOpener, pace: Pace): Promise<string[]> {
  const { test, suite: stored, inputs, options } = (await readView(path)) as Partial<ViewDefinition>;
  if (!test?.shape || !stored?.tables || !inputs || !options) {
    throw new RowgateError(`${path} is not a whole view. Run the test again to store it anew.`);
  }
  const suite = { ...stored, tests: [test], notices: [] };
  const settings = settingsOf(options, newIdentity(suite));
  const files = new FileRun(suite, await assignInputs(suite, [test], inputs, false), options, settings.clock.timezone);
  try {
    const messages = await files.start({ ...settings, storeFor: (each) => (each === test ? into : undefined) });
    const last = await lastValueFrom(messages.pipe(waitFor<Message>(pace), acknowledge()));
    const { results } = last.run.summary();
    const own = results.at(-1);
    if (own?.status === 'error') throw new RowgateError(`${path} can't be computed: ${own.message}`);
    return results
      .slice(0, -1)
      .map(({ name, failures }) => `${name} has ${failures} failures, which the view leaves out.`);
  } finally {
    await files.release();
  }
}
