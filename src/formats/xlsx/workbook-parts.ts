// The parts of a one-sheet workbook that do not depend on its rows, as ECMA-376 lays them out.

export const SHEET_PART = 'xl/worksheets/sheet1.xml';
export const XML_START = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';

const SCHEMAS = 'http://schemas.openxmlformats.org';
export const MAIN_NAMESPACE = `${SCHEMAS}/spreadsheetml/2006/main`;
const LINKS = `${SCHEMAS}/officeDocument/2006/relationships`;
const CONTENT = 'application/vnd.openxmlformats-';

const FONTS = { plain: '', bold: '<b/>', red: '<color rgb="FF9C0006"/>' };
const FILLS = { blue: 'FFDDEBF7', grey: 'FFEDEDED', red: 'FFFFC7CE', yellow: 'FFFFEB9C' };

/** Text cells have the format `@`, so that what a person types over them stays text too. */
const STYLES = {
  number: { format: 0, font: 'plain' },
  text: { format: 49, font: 'plain' },
  heading: { format: 49, font: 'bold', fill: 'blue', wraps: true },
  error: { format: 49, font: 'red', fill: 'red' },
  warning: { format: 49, font: 'plain', fill: 'yellow' },
  remark: { format: 0, font: 'plain', fill: 'grey', wraps: true },
  'remark heading': { format: 0, font: 'bold', fill: 'grey', wraps: true },
} satisfies Record<string, Style>;

interface Style {
  readonly format: number;
  readonly font: keyof typeof FONTS;
  readonly fill?: keyof typeof FILLS;
  readonly wraps?: boolean;
}

export type CellStyle = keyof typeof STYLES;

export const STYLE_NUMBERS = Object.fromEntries(Object.keys(STYLES).map((name, index) => [name, index]));

export function workbookParts(sheet: string): Record<string, string> {
  const override = (part: string, type: string): string =>
    `<Override PartName="/${part}" ContentType="${CONTENT}officedocument.spreadsheetml.${type}+xml"/>`;
  return {
    '[Content_Types].xml':
      `<Types xmlns="${SCHEMAS}/package/2006/content-types">` +
      `<Default Extension="rels" ContentType="${CONTENT}package.relationships+xml"/>` +
      '<Default Extension="xml" ContentType="application/xml"/>' +
      `${override('xl/workbook.xml', 'sheet.main')}${override(SHEET_PART, 'worksheet')}${override('xl/styles.xml', 'styles')}</Types>`,
    '_rels/.rels': links({ officeDocument: 'xl/workbook.xml' }),
    'xl/_rels/workbook.xml.rels': links({ worksheet: 'worksheets/sheet1.xml', styles: 'styles.xml' }),
    'xl/workbook.xml':
      `<workbook xmlns="${MAIN_NAMESPACE}" xmlns:r="${LINKS}"><bookViews><workbookView/></bookViews>` +
      `<sheets><sheet name="${escapeXml(sheet)}" sheetId="1" r:id="rId1"/></sheets></workbook>`,
    'xl/styles.xml': styleSheet(),
  };
}

function links(targets: Record<string, string>): string {
  const each = Object.entries(targets).map(
    ([type, target], index) => `<Relationship Id="rId${index + 1}" Type="${LINKS}/${type}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${each.join('')}</Relationships>`;
}

function styleSheet(): string {
  const list = (name: string, items: string[]): string =>
    `<${name} count="${items.length}">${items.join('')}</${name}>`;
  const fonts = Object.values(FONTS).map((look) => `<font>${look}<sz val="11"/><name val="Calibri"/></font>`);
  // Excel reserves the first two fills.
  const fills = [
    ...['none', 'gray125'].map((pattern) => `<patternFill patternType="${pattern}"/>`),
    ...Object.values(FILLS).map((rgb) => `<patternFill patternType="solid"><fgColor rgb="${rgb}"/></patternFill>`),
  ];
  // A fill hides the grid, so a filled cell draws its own.
  const sides = ['left', 'right', 'top', 'bottom'].map(
    (side) => `<${side} style="thin"><color rgb="FFBFBFBF"/></${side}>`,
  );
  const formats = Object.values<Style>(STYLES).map(
    ({ format, font, fill, wraps }) =>
      `<xf numFmtId="${format}" fontId="${Object.keys(FONTS).indexOf(font)}" fillId="${fill ? Object.keys(FILLS).indexOf(fill) + 2 : 0}" ` +
      `borderId="${fill ? 1 : 0}" xfId="0" applyNumberFormat="1" applyFont="1" applyFill="1" applyBorder="1" applyAlignment="1">` +
      `<alignment vertical="top"${wraps ? ' horizontal="left" wrapText="1"' : ''}/></xf>`,
  );
  const lists = [
    list('fonts', fonts),
    list(
      'fills',
      fills.map((fill) => `<fill>${fill}</fill>`),
    ),
    list('borders', ['<border/>', `<border>${sides.join('')}</border>`]),
    list('cellStyleXfs', ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>']),
    list('cellXfs', formats),
    list('cellStyles', ['<cellStyle name="Normal" xfId="0" builtinId="0"/>']),
  ];
  return `<styleSheet xmlns="${MAIN_NAMESPACE}">${lists.join('')}</styleSheet>`;
}

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  '\n': '&#10;',
  '\t': '&#9;',
};

/** A character that XML can't hold becomes `_x0001_`, and so an underscore that would read as such a code does too. */
export function escapeXml(text: string): string {
  if (!/[^ !#-%'-;=?-~]|_x/.test(text)) return text;
  return text.replaceAll(
    /[&<>"\p{Cc}\p{Cs}\ufffe\uffff]|_(?=x[\da-fA-F]{4})/gu,
    (mark) => ENTITIES[mark] ?? `_x${mark.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`,
  );
}
