/** Makes column names unique: a second `id` becomes `id_2`. */
export function distinctNames(names: readonly string[], fold: (name: string) => string = (name) => name): string[] {
  const given = new Set(names.map(fold));
  const used = new Set<string>();
  return names.map((name) => {
    let distinct = name;
    for (let count = 2; used.has(fold(distinct)) || (distinct !== name && given.has(fold(distinct))); count++) {
      distinct = `${name}_${count}`;
    }
    used.add(fold(distinct));
    return distinct;
  });
}
