/** Eight hex digits (FNV-1a), to stand for a name inside a file's name. Loading node:crypto would slow every start. */
export function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (const byte of Buffer.from(text)) hash = Math.imul(hash ^ byte, 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, '0');
}

export function randomTag(): string {
  return shortHash(String(Math.random()));
}
