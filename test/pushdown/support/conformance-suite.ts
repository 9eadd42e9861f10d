import { expect, it } from 'vitest';
import { loadCase, outcomeOf, streamed, verdictsOf } from './compare.js';
import { scratchFolder } from './source.js';

/** `choose` may narrow each suite to fewer tests. */
export function agreesWithStreaming(names, url, choose = (suite) => suite) {
  const scratch = scratchFolder();
  it.each(names)('%s gives the streaming verdicts and failing records', async (name) => {
    const loaded = await loadCase(name, url(), scratch);
    const suite = choose(loaded.suite);
    const pushed = await outcomeOf({ rules: suite, source: url(), schema: loaded.schema });
    expect(verdictsOf(pushed)).toEqual(verdictsOf(await streamed({ ...loaded, suite })));
  });
}
