// Each of these formats is its ASCII twin in ajv-formats, once the other characters have been checked and replaced.

import { domainToASCII, domainToUnicode } from 'node:url';
import formats from 'ajv-formats';

type Test = (text: string) => boolean;

const NOT_ASCII = /[^\p{ASCII}\p{Cs}]/gu;
/** RFC 3987's `ucschar`, without the marks of direction that it forbids. */
const IRI_CHARACTER =
  /[^\p{ASCII}\p{Cc}\p{Cs}\p{Co}\p{Noncharacter_Code_Point}\u200e\u200f\u202a-\u202e\ufff0-\ufffd]/gu;
const DOTS = /[.\u3002\uff0e\uff61]/;
const LONGEST_NAME = 254;

/** What IDNA 2008 allows in a label, beyond what a browser refuses anyway. */
const LABEL =
  /^(?!\p{M}|-|..--)(?:[-\p{Ll}\p{Lu}\p{Lo}\p{Lm}\p{Nd}\p{Mn}\p{Mc}\xb7\u0375\u05f3\u05f4\u06fd\u06fe\u0f0b\u3007\u30fb]|\u200c|\u200d)+(?<!-)$/u;
/** RFC 5892's exceptions, and its characters that are allowed only beside certain others. */
const FORBIDDEN = [
  /\u0640|\u07fa|\u302e|\u302f|[\u3031-\u3035]|\u303b/,
  /(?<!l)\xb7|\xb7(?!l)|\u0375(?!\p{sc=Greek})|(?<!\p{sc=Hebrew})[\u05f3\u05f4]/u,
  /^(?!.*[\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Han}]).*\u30fb/u,
  /^(?=.*[\u0660-\u0669]).*[\u06f0-\u06f9]/,
];

function twin(name: 'email' | 'hostname' | 'uri' | 'uri-reference'): Test {
  const format = formats.default.get(name) as RegExp | Test;
  return format instanceof RegExp ? (text) => format.test(text) : format;
}

/** Undefined if a label is not valid. */
function asciiName(name: string): string | undefined {
  if (name.length > LONGEST_NAME * 2) return undefined;
  const labels = name.split(DOTS).map(asciiLabel);
  return labels.includes(undefined) ? undefined : labels.join('.');
}

function asciiLabel(label: string): string | undefined {
  const isEncoded = /^xn--[-a-z\d]*$/i.test(label);
  if (!isEncoded && /^\p{ASCII}*$/u.test(label)) return label;
  // Alone, a label of digits would be taken for an IPv4 address.
  const convert = (how: (domain: string) => string): string => how(`${label}.a`).slice(0, -'.a'.length);
  const text = isEncoded ? convert(domainToUnicode) : label;
  if (!LABEL.test(text) || FORBIDDEN.some((pattern) => pattern.test(text))) return undefined;
  return convert(domainToASCII) || undefined;
}

/** Characters for private use may stand only in the query. */
function asUri(iri: string): string {
  return iri
    .replace(IRI_CHARACTER, '%20')
    .replace(/^([^?#]*\?)([^#]*)/, (_, start: string, query: string) => start + query.replace(/\p{Co}/gu, '%20'));
}

const [isEmail, isHostname, isUri, isReference] = [twin('email'), twin('hostname'), twin('uri'), twin('uri-reference')];

export const INTERNATIONAL_FORMATS: Readonly<Record<string, Test>> = {
  'idn-hostname': (text) => isHostname(asciiName(text) ?? ''),
  'idn-email'(text) {
    const at = text.lastIndexOf('@') + 1;
    return isEmail(text) || isEmail(text.slice(0, at).replace(NOT_ASCII, 'a') + (asciiName(text.slice(at)) ?? ''));
  },
  iri: (text) => isUri(asUri(text)),
  'iri-reference': (text) => isReference(asUri(text)),
};
