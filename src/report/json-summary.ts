/** JSON leaves the 8-bit control characters as they are, and some terminals obey them. */
export function jsonText(value: object, indent = 2): string {
  const escaped = (character: string): string => `\\u00${character.charCodeAt(0).toString(16)}`;
  return `${JSON.stringify(value, null, indent).replaceAll(/[\u007f-\u009f]/g, escaped)}\n`;
}
