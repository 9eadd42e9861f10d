import { floatArgument } from '../../rules/python-text.js';
import { type Argument, NumberArgument } from '../../rules/rule.js';

const NULL = /^(?:~|null|Null|NULL|)$/;
const TRUE = /^(?:yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(?:no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const INTEGER = /^[-+]?(?:0b_*[01][01_]*|0x_*[\da-fA-F][\da-fA-F_]*|0[0-7_]*|[1-9][\d_]*)$/;
const FLOAT = /^(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?$/;
const BASE_60 = /^([-+]?)([1-9][\d_]*(?::[0-5]?\d)+)(\.[\d_]*)?$/;
const INFINITY = /^[-+]?\.(?:inf|Inf|INF)$/;
const NOT_A_NUMBER = /^\.(?:nan|NaN|NAN)$/;
const TIMESTAMP =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt]|[ \t]+)(\d\d?):(\d\d:\d\d)(?:\.(\d*))?(?:[ \t]*(?:(Z)|([-+])(\d\d?)(?::(\d\d))?))?$/;

/** Parses an unquoted scalar as dbt's YAML 1.1 reader does. Dates stay text, formatted as Python would. */
export function plainScalar(text: string): Argument {
  if (NULL.test(text)) return null;
  if (TRUE.test(text)) return true;
  if (FALSE.test(text)) return false;
  if (INTEGER.test(text)) return integer(text);
  if (FLOAT.test(text)) return floatArgument(text);
  if (INFINITY.test(text)) return new NumberArgument(text.startsWith('-') ? '-inf' : 'inf');
  if (NOT_A_NUMBER.test(text)) return new NumberArgument('nan');
  return base60(text) ?? timestamp(text) ?? text;
}

/** Whether a bare scalar's meaning is likely to surprise: `NO` is false, `010` is 8, `12:30` is 750. */
export function isSurprising(written: string): boolean {
  return /^(?:yes|no|on|off|[-+]?0[0-7_]+)$/i.test(written) || BASE_60.test(written);
}

function integer(text: string): NumberArgument {
  const size = BigInt(text.replaceAll(/[-+_]/g, '').replace(/^0(?=\d)/, '0o'));
  return new NumberArgument(String(text.startsWith('-') ? -size : size));
}

function base60(text: string): NumberArgument | undefined {
  const [, sign, places, fraction] = BASE_60.exec(text) ?? [];
  if (places === undefined) return undefined;
  const digits = places.replaceAll('_', '').split(':');
  const whole = `${sign}${digits.reduce((total, digit) => total * 60n + BigInt(digit), 0n)}`;
  return fraction === undefined ? integer(whole) : floatArgument(whole + fraction);
}

function timestamp(text: string): string | undefined {
  const match = TIMESTAMP.exec(text);
  if (match === null) return undefined;
  const [, year, month, day, hour, rest, fraction = '', utc, sign, zoneHour, zoneMinute] = match;
  const two = (digits = ''): string => digits.padStart(2, '0');
  const micros = fraction.slice(0, 6).padEnd(6, '0');
  const zone = utc || sign ? `${sign ?? '+'}${two(zoneHour)}:${two(zoneMinute)}` : '';
  return `${year}-${two(month)}-${two(day)} ${two(hour)}:${rest}${Number(micros) > 0 ? `.${micros}` : ''}${zone}`;
}
