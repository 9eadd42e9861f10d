// ZetaSQL's types and values, in the forms of BigQuery's REST API.

const API_NAMES = { INT64: 'INTEGER', DOUBLE: 'FLOAT', BOOL: 'BOOLEAN', STRUCT: 'RECORD' };
const SCALES = { numericValue: 9, bignumericValue: 38 };

export const isNull = (value) => Object.keys(value).length === 0;

/** A column as a `TableFieldSchema`. */
export function fieldOf({ name, type, annotations }) {
  if (type.arrayType) return { ...fieldOf({ name, type: type.arrayType.elementType }), mode: 'REPEATED' };
  const kind = type.typeKind.replace('TYPE_', '');
  const { numericTypeParameters: digits, stringTypeParameters: length } = annotations?.typeParameters ?? {};
  return {
    name,
    type: API_NAMES[kind] ?? kind,
    mode: annotations?.notNull ? 'REQUIRED' : 'NULLABLE',
    fields: type.structType?.field.map((field) => fieldOf({ name: field.fieldName, type: field.fieldType })),
    precision: digits?.precision,
    scale: digits?.scale === '0' ? undefined : digits?.scale,
    maxLength: length?.maxLength,
  };
}

const signed = (bytes) => BigInt.asIntN(8 * bytes.length, BigInt(`0x0${Buffer.from(bytes).reverse().toString('hex')}`));
const padded = (number, width = 2) => `${number}`.padStart(width, '0');
const fraction = (micros) => (micros ? `.${padded(micros, 6)}` : '');

/** Splits a packed date or time into fields of these widths, and what is left above them. */
function unpack(packed, ...widths) {
  let rest = BigInt(packed);
  const fields = widths.toReversed().map((width) => {
    const field = BigInt.asUintN(width, rest);
    rest >>= BigInt(width);
    return Number(field);
  });
  return [Number(rest), ...fields.reverse()];
}

function decimalText(bytes, scale) {
  const units = signed(bytes);
  const digits = padded(units < 0n ? -units : units, scale + 1);
  return `${units < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`.replace(/\.?0*$/, '');
}

function intervalText(bytes) {
  const [micros, days, packed] = [bytes.readBigInt64LE(0), bytes.readInt32LE(8), bytes.readUInt32LE(12)];
  const months = (packed >>> 13) & 0x3ffff;
  const size = micros < 0n ? -micros : micros;
  const clock = [size / 3_600_000_000n, (size / 60_000_000n) % 60n, (size / 1_000_000n) % 60n].join(':');
  const years = `${packed >>> 31 ? '-' : ''}${Math.trunc(months / 12)}-${months % 12}`;
  return `${years} ${days} ${micros < 0n ? '-' : ''}${clock}${fraction(size % 1_000_000n)}`;
}

const WRITERS = {
  bytesValue: (bytes) => bytes.toString('base64'),
  // Java's notation, as BigQuery has it.
  doubleValue: (number) => `${number}`.replace(/^(-?\d+)(e|$)/, '$1.0$2').replace(/e\+?/, 'E'),
  numericValue: (bytes) => decimalText(bytes, SCALES.numericValue),
  bignumericValue: (bytes) => decimalText(bytes, SCALES.bignumericValue),
  dateValue: (days) => new Date(days * 86_400_000).toISOString().slice(0, 10),
  timeValue(packed) {
    const [hour, minute, second, nanos] = unpack(packed, 6, 6, 30);
    return `${padded(hour)}:${padded(minute)}:${padded(second)}${fraction(nanos / 1000)}`;
  },
  datetimeValue({ bitFieldDatetimeSeconds, nanos = 0 }) {
    const [year, ...rest] = unpack(bitFieldDatetimeSeconds, 4, 5, 5, 6, 6);
    const [month, day, ...clock] = rest.map((field) => padded(field));
    return `${padded(year, 4)}-${month}-${day}T${clock.join(':')}${fraction(nanos / 1000)}`;
  },
  timestampValue({ seconds = 0, nanos = 0 }, inMicros) {
    const micros = BigInt(seconds) * 1_000_000n + BigInt(nanos / 1000);
    return inMicros ? `${micros}` : WRITERS.doubleValue(Number(micros) / 1e6);
  },
  intervalValue: intervalText,
  arrayValue: ({ element = [] }, inMicros) => element.map((value) => cellOf(value, inMicros)),
  structValue: ({ field = [] }, inMicros) => rowOf(field, inMicros),
};

function cellOf(value, inMicros) {
  const [[kind, held] = []] = Object.entries(value);
  return { v: kind === undefined ? null : (WRITERS[kind] ?? String)(held, inMicros) };
}

/** @param inMicros Whether the client asked for timestamps as integers. Otherwise they are floats. */
export function rowOf(values, inMicros) {
  return { f: values.map((value) => cellOf(value, inMicros)) };
}

/** The value as its column keeps it. ZetaSQL's evaluator knows nothing of a column's size or of NOT NULL. */
export function stored(value, column) {
  const { name, mode, precision, scale = 0, maxLength } = fieldOf(column);
  if (isNull(value)) {
    if (mode === 'REQUIRED') throw new Error(`Required field ${name} cannot be null`);
    return mode === 'REPEATED' ? { arrayValue: {} } : value;
  }
  if (maxLength && [...(value.stringValue ?? '')].length > maxLength)
    throw new Error(`Field ${name}: STRING(${maxLength}) has maximum length ${maxLength}`);
  if (!precision) return value;
  const [[kind, bytes]] = Object.entries(value);
  const [units, step] = [signed(bytes), 10n ** BigInt(SCALES[kind] - scale)];
  const rounded = (units + (units < 0n ? -step : step) / 2n) / step;
  if (`${rounded}`.replace('-', '').length > precision) throw new Error(`Field ${name}: the value is out of range`);
  const width = kind === 'numericValue' ? 16 : 32;
  const hex = padded(BigInt.asUintN(8 * width, rounded * step).toString(16), 2 * width);
  return { [kind]: Buffer.from(hex, 'hex').reverse() };
}
