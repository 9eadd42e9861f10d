/** Standard SQL quoting, which DuckDB and PostgreSQL share. */
export function quoteName(...parts: readonly string[]): string {
  return parts.map((part) => `"${part.replaceAll('"', '""')}"`).join('.');
}

export function quoteText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}
