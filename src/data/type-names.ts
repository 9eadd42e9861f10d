import { BOOLEAN, type DataType, DECIMAL, FLOAT, INTEGER, TEXT } from './data-type.js';

/** Where databases disagree on a name (`int`, `int8`, `timestamp`), it means what it does in PostgreSQL. */
const NAMES: readonly (readonly [DataType, string])[] = [
  [TEXT, 'text,string,varchar,character varying,char varying,char,character,bpchar,nchar,nvarchar,ntext,varchar2'],
  [TEXT, 'nvarchar2,citext,name,clob,tinytext,mediumtext,longtext'],
  [{ kind: 'text', uuid: true }, 'uuid,uniqueidentifier'],
  [BOOLEAN, 'boolean,bool,logical'],
  [{ kind: 'integer', bits: 8 }, 'tinyint,int1,byte,byteint'],
  [{ kind: 'integer', bits: 16 }, 'smallint,int2,int16,short,smallserial,serial2'],
  [{ kind: 'integer', bits: 32 }, 'integer,int,int4,int32,mediumint,serial,serial4'],
  [{ kind: 'integer', bits: 64 }, 'bigint,int8,int64,long,bigserial,serial8'],
  [INTEGER, 'hugeint,int128,varint,bignum'],
  [{ kind: 'integer', bits: 16, unsignedBits: 8 }, 'utinyint,uint8,tinyint unsigned'],
  [{ kind: 'integer', bits: 32, unsignedBits: 16 }, 'usmallint,uint16,smallint unsigned'],
  [{ kind: 'integer', bits: 64, unsignedBits: 32 }, 'uinteger,uint32,int unsigned,integer unsigned'],
  [{ kind: 'integer', unsignedBits: 64 }, 'ubigint,uint64,bigint unsigned'],
  [{ kind: 'integer', unsignedBits: 128 }, 'uhugeint,uint128'],
  [DECIMAL, 'numeric,decimal,dec,number,bignumeric,bigdecimal,money'],
  [FLOAT, 'double precision,double,float,float4,float8,float32,float64,real'],
  [{ kind: 'date' }, 'date'],
  [{ kind: 'time' }, 'time,time without time zone'],
  [{ kind: 'timestamp' }, 'timestamp,timestamp without time zone,timestamp_ntz,timestampntz,datetime,datetime2'],
  [{ kind: 'timestamp' }, 'smalldatetime,timestamp_s,timestamp_ms,timestamp_us,timestamp_ns'],
  [{ kind: 'instant' }, 'timestamptz,timestamp with time zone,timestamp with local time zone,datetimeoffset'],
  [{ kind: 'instant' }, 'timestamp_tz,timestamp_ltz,timestampltz'],
  [{ kind: 'interval' }, 'interval'],
];

const TYPES = new Map(NAMES.flatMap(([type, names]) => names.split(',').map((name) => [name, type] as const)));

/** Nested, binary and other types whose content is not checked: their values are text. */
const OPAQUE =
  /^(?:jsonb?|variant|super|object|array|struct|record|map|enum|xml|bytea|bytes|blob|binary|varbinary|geography|geometry|inet|cidr|timetz|time with time zone)(?: ?[<(].*)?$|\[\d*\]$/;

const BINARY = /^(?:bytes|blob|bytea|(?:var)?binary)\b/;

export const INTEGER_ALIASES = ['int', 'integer', 'smallint', 'bigint', 'tinyint', 'byteint'];

/** The names that mean something else in a warehouse. */
export type OwnTypes = ReadonlyMap<string, DataType>;

export function isOpaqueType(name: string): boolean {
  return OPAQUE.test(name);
}

const SIZED = /^([a-z\d_ ]+?) ?(?:\( ?(\d+|max)(?: char| byte)? ?(?:, ?(\d+) ?)?\)( [a-z ]+)?)?$/;

/**
 * Parses a type's name from PostgreSQL, DuckDB, Spark, Snowflake or BigQuery.
 * @param own Given if a column of that type is in a warehouse.
 */
export function parseDataType(sql: string, own?: OwnTypes): DataType | undefined {
  const typeName = sql.trim().toLowerCase().replaceAll(/\s+/g, ' ');
  if (OPAQUE.test(typeName)) return own ? { kind: 'text', holds: BINARY.test(typeName) ? 'binary' : 'nested' } : TEXT;
  const [, name, size, scale, suffix = ''] = SIZED.exec(typeName) ?? [];
  const type = name === undefined ? undefined : (own?.get(name + suffix) ?? TYPES.get(name + suffix));
  if (type === undefined || size === undefined || size === 'max') return type;
  if (type.kind === 'decimal') return sizedDecimal(Number(size), Number(scale ?? 0));
  if (type.kind !== 'text') return type;
  return scale === undefined && Number(size) > 0 ? { kind: 'text', maxLength: Number(size) } : undefined;
}

function sizedDecimal(precision: number, scale: number): DataType | undefined {
  return precision >= 1 && precision <= 1000 && scale <= 1000 ? { kind: 'decimal', precision, scale } : undefined;
}

const INTEGER_NAMES = { 8: 'tinyint', 16: 'smallint', 32: 'integer', 64: 'bigint', 128: 'hugeint' };

/** The type's name in messages: PostgreSQL's, where it has one. */
export function describeType(type: DataType): string {
  switch (type.kind) {
    case 'text':
      if (type.uuid) return 'uuid';
      return type.maxLength === undefined ? 'text' : `varchar(${type.maxLength})`;
    case 'integer':
      return type.unsignedBits ? `u${INTEGER_NAMES[type.unsignedBits]}` : INTEGER_NAMES[type.bits ?? 32];
    case 'decimal':
      return type.precision === undefined ? 'numeric' : `numeric(${type.precision},${type.scale ?? 0})`;
    case 'float':
      return 'double precision';
    case 'instant':
      return 'timestamptz';
    default:
      return type.kind;
  }
}
