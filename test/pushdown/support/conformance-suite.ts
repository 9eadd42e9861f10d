import { expect, it } from 'vitest';
import { loadCase, outcomeOf, streamed, verdictsOf } from './compare.js';
import { scratchFolder } from './source.js';

export function agreesWithStreaming(names, url) {
  const scratch = scratchFolder();
  it.each(names)('%s gives the streaming verdicts and failing records', async (name) => {
    const loaded = await loadCase(name, url(), scratch);
    const pushed = await outcomeOf({ rules: loaded.suite, source: url(), schema: loaded.schema });
    expect(verdictsOf(pushed)).toEqual(verdictsOf(await streamed(loaded)));
  });
}
