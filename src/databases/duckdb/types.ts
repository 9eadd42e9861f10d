import type { DuckDBType, DuckDBValue } from '@duckdb/node-api';
import { BOOLEAN, type DataType, FLOAT, INTEGER, TEXT } from '../../data/data-type.js';
import { formatValue } from '../../data/format-value.js';
import { Interval, MICROS_PER_DAY, Moment, type Value } from '../../data/value.js';
import type { Driver } from './instances.js';

export interface DuckdbColumn {
  readonly type: DataType;
  format(value: NonNullable<DuckDBValue>): string | null;
}

/** The fields that the driver's date and time values have between them. */
interface Temporal {
  readonly isFinite?: boolean;
  readonly months: number;
  readonly days: number;
  readonly seconds: bigint;
  readonly millis: bigint;
  readonly micros: bigint;
  readonly nanos: bigint;
}

/**
 * The type and formatter for a result column. A type that rowgate lacks, such as a list, comes as DuckDB's own text.
 */
export function duckdbColumn(driver: Driver, source: DuckDBType, timezone: string): DuckdbColumn {
  const Id = driver.DuckDBTypeId;
  const plain = (type: DataType): DuckdbColumn => ({ type, format: String });
  const through = <T>(type: DataType, read: (value: T) => Value): DuckdbColumn => ({
    type,
    format: (value) => formatValue(read(value as T), timezone),
  });
  const moment = (kind: Moment['kind'], micros: (value: Temporal) => bigint): DuckdbColumn =>
    through<Temporal>({ kind }, (value) => {
      if (value.isFinite === false) return micros(value) < 0n ? '-infinity' : 'infinity';
      // A Moment can't hold nanoseconds, so such a value keeps DuckDB's own text.
      return (value.nanos ?? 0n) % 1000n === 0n ? new Moment(kind, micros(value)) : String(value);
    });

  switch (source.typeId) {
    case Id.BOOLEAN:
      return plain(BOOLEAN);
    case Id.TINYINT:
      return plain({ kind: 'integer', bits: 8 });
    case Id.SMALLINT:
    case Id.UTINYINT:
      return plain({ kind: 'integer', bits: 16 });
    case Id.INTEGER:
    case Id.USMALLINT:
      return plain({ kind: 'integer', bits: 32 });
    case Id.BIGINT:
    case Id.UINTEGER:
      return plain({ kind: 'integer', bits: 64 });
    case Id.UBIGINT:
    case Id.HUGEINT:
    case Id.UHUGEINT:
    case Id.BIGNUM:
      return plain(INTEGER);
    case Id.DECIMAL:
      return plain({ kind: 'decimal', precision: source.width, scale: source.scale });
    case Id.FLOAT:
      return through(FLOAT, shortestSingle);
    case Id.DOUBLE:
      return through(FLOAT, Number);
    case Id.UUID:
      return plain({ kind: 'text', uuid: true });
    case Id.DATE:
      return moment('date', ({ days }) => BigInt(days) * MICROS_PER_DAY);
    case Id.TIME:
      return moment('time', ({ micros }) => micros);
    case Id.TIMESTAMP:
      return moment('timestamp', ({ micros }) => micros);
    case Id.TIMESTAMP_S:
      return moment('timestamp', ({ seconds }) => seconds * 1_000_000n);
    case Id.TIMESTAMP_MS:
      return moment('timestamp', ({ millis }) => millis * 1000n);
    case Id.TIMESTAMP_NS:
      return moment('timestamp', ({ nanos }) => nanos / 1000n);
    case Id.TIMESTAMP_TZ:
      return moment('instant', ({ micros }) => micros);
    case Id.INTERVAL:
      return through<Temporal>({ kind: 'interval' }, ({ months, days, micros }) => new Interval(months, days, micros));
    case Id.STRUCT: {
      const typeOf = (place: number): DataType => duckdbColumn(driver, source.entryTypes[place]!, timezone).type;
      return plain({ kind: 'text', fields: source.entryNames.map((name, place) => ({ name, type: typeOf(place) })) });
    }
    case Id.LIST:
    case Id.ARRAY:
      return plain({ kind: 'text', element: duckdbColumn(driver, source.valueType, timezone).type });
    default:
      return plain(TEXT);
  }
}

/** A 4-byte float with the fewest digits that identify it, as DuckDB shows it: 0.1, not 0.10000000149011612. */
function shortestSingle(value: number): number {
  for (let digits = 1; digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return value;
}
