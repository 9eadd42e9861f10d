/** As Python's `fnmatch`: `*` is any text, `?` one character, and `[a-c]` or `[!a-c]` one of a set. */
export function wildcardMatcher(pattern: string): (text: string) => boolean {
  if (!hasWildcard(pattern)) return (text) => text === pattern;
  const tokens = (pattern.match(/\[!?\]?[^\]]*\]|./gsu) ?? []).map(tokenOf);
  // On a mismatch only the last star takes more, so that no pattern is slow.
  return (text) => {
    const characters = [...text];
    let [at, token, star, starAt] = [0, 0, -1, 0];
    while (at < characters.length) {
      const fits = tokens[token];
      if (fits === '*') [star, starAt] = [token++, at];
      else if (fits?.(characters[at]!)) [at, token] = [at + 1, token + 1];
      else if (star >= 0) [at, token] = [++starAt, star + 1];
      else return false;
    }
    return tokens.slice(token).every((rest) => rest === '*');
  };
}

export function hasWildcard(pattern: string): boolean {
  return /[*?[\]]/.test(pattern);
}

function tokenOf(text: string): '*' | ((character: string) => boolean) {
  if (text === '*') return text;
  if (text === '?') return () => true;
  const [, not, members] = /^\[(!?)(.+)\]$/s.exec(text) ?? [];
  if (members === undefined) return (character) => character === text;
  const ranges = [...members.matchAll(/(.)(?:-(.))?/gsu)].map(([, low, high = low]) => [low!, high!] as const);
  return (character) => ranges.some(([low, high]) => low <= character && character <= high) !== (not === '!');
}

/** Whether a path, or a folder that holds it, fits a glob. `**` stands for any folders. */
export function pathMatcher(glob: string): (path: string) => boolean {
  const steps = glob
    .split(/[/\\]/)
    .filter((step) => step !== '' && step !== '.')
    .map((step) => (step === '**' ? step : wildcardMatcher(step)));
  return (path) => {
    const names = path.split('/');
    // How many names the steps so far may have taken.
    let taken = [0];
    for (const step of steps) {
      const fewest = taken[0] ?? Infinity;
      taken =
        step === '**'
          ? [...names.keys()].filter((count) => count >= fewest)
          : taken.flatMap((count) => (count < names.length && step(names[count]!) ? count + 1 : []));
    }
    return taken.length > 0;
  };
}
