import { strToU8, zipSync } from 'fflate';

export const inline = (text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`;

const links = (targets) =>
  `<Relationships>${targets.map(([type, target], id) => `<Relationship Id="r${id}" Type="x/${type}" Target="${target}"/>`).join('')}</Relationships>`;

/** A cell's `s` picks from `formats`. A row is the XML of its cells, or of itself. */
export function workbook({
  rows,
  merged = [],
  sheets = [{ name: 'Sheet1', rows, merged }],
  strings = [],
  formats = [0, 14],
  date1904 = false,
}) {
  const formatId = (format, index) => (typeof format === 'number' ? format : 164 + index);
  const codes = formats.map((format, index) =>
    typeof format === 'number' ? '' : `<numFmt numFmtId="${164 + index}" formatCode='${format}'/>`,
  );
  const styles = formats.map((format, index) => `<xf numFmtId="${formatId(format, index)}"/>`);
  const list = sheets.map(
    ({ name, state = 'visible' }, id) => `<sheet name="${name}" state="${state}" r:id="r${id}"/>`,
  );
  const parts = {
    '_rels/.rels': links([['officeDocument', 'xl/workbook.xml']]),
    'xl/_rels/workbook.xml.rels': links([
      ...sheets.map((_, id) => ['worksheet', `/xl/sheet${id}.xml`]),
      ['sharedStrings', 'strings.xml'],
      ['styles', 'styles.xml'],
    ]),
    'xl/workbook.xml': `<workbook><workbookPr date1904="${date1904}"/><sheets>${list.join('')}</sheets></workbook>`,
    'xl/strings.xml': `<sst>${strings.map((string) => `<si>${string}</si>`).join('')}</sst>`,
    'xl/styles.xml': `<styleSheet><numFmts>${codes.join('')}</numFmts><cellXfs>${styles.join('')}</cellXfs></styleSheet>`,
  };
  sheets.forEach((sheet, id) => {
    const xml = sheet.rows.map((row) => (row.startsWith('<row') ? row : `<row>${row}</row>`));
    const ranges = (sheet.merged ?? []).map((range) => `<x:mergeCell ref="${range}"/>`);
    parts[`xl/sheet${id}.xml`] =
      `<x:worksheet><x:sheetData>${xml.join('')}</x:sheetData><x:mergeCells>${ranges.join('')}</x:mergeCells></x:worksheet>`;
  });
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
}
