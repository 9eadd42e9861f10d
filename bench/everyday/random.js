// Repeatable random values in DuckDB's SQL. Each depends only on the row's number, `i`, and on a numbered stream.

/** The streams that plant defects start here, so that they are independent of those that draw values. */
const DEFECT_STREAMS = 500;

/** A double from 0 up to 1. */
export const uniform = (stream) => `((hash(i * 1009 + ${stream}) % 1000000007)::double / 1000000007)`;

/** An integer from 0 up to, but not including, `limit`. */
export const below = (stream, limit) => `floor(${uniform(stream)} * ${limit})::bigint`;

export const pick = (stream, texts) => `[${texts.map((text) => `'${text}'`)}][1 + ${below(stream, texts.length)}]`;

/** True for the rows that get a defect. */
export const defect = (stream, rate = 0.002) => `${uniform(DEFECT_STREAMS + stream)} < ${rate}`;

/** `good`, but `bad` for the rows that get a defect. */
export const spoiled = (stream, good, bad) => `(case when ${defect(stream)} then ${bad} else ${good} end)`;
