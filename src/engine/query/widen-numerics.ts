const QUOTED = /(?<!\w)e'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|(?<!\w)(\$(?:[a-z_]\w*)?\$).*?\1/;
const BARE_TYPE = /(?<bare>::\s*(?:numeric|decimal)\b(?!\s*\()|\bas\s+(?:numeric|decimal)(?=\s*\)))/;
const FLOAT = /(?<float>::\s*float\b(?!\s*\()|\bas\s+float(?=\s*\)))/;
const QUOTED_OR_BARE_TYPE = new RegExp(`${QUOTED.source}|${BARE_TYPE.source}|${FLOAT.source}`, 'gis');

/**
 * A cast to a bare `numeric` loses nothing in PostgreSQL, but in DuckDB it keeps three decimals, so that a small
 * difference would pass as 0. With nine decimals, a product of three such values still fits. Likewise, a bare
 * `float` is a double in PostgreSQL, and has half as many digits in DuckDB.
 */
export function widenNumerics(sql: string): string {
  return sql.replaceAll(QUOTED_OR_BARE_TYPE, (found, _dollars, bare?: string, float?: string) =>
    bare ? `${bare}(38,9)` : float ? `${float}8` : found,
  );
}
