// What lies among a table's parts, in a folder or a zip file, and is not one.

/** What Spark, Hadoop, Hive, Delta Lake, Office and macOS leave. A table's own name may start with `_` too. */
const MARKERS = [
  /^(?:\.|~\$|_tmp\.|_task_tmp\.|__magic)|(?:_\$folder\$|\._COPYING_)$/,
  /^_(?:SUCCESS|temporary|metadata|common_metadata|(?:started|committed)_(?:vacuum)?\d+|_MACOSX)$/,
  /^_(?:delta_log|change_data|spark_metadata|symlink_format_manifest|impala_insert_staging)$/,
];
const DOCUMENTS = [
  /^(?:readme|licen[cs]e|changelog|notes?|notice)(?:\.txt)?$/i,
  /^(?:makefile|manifest|thumbs\.db|desktop\.ini)$/i,
  /\.(?:md|rst|html?|pdf|docx?|png|jpe?g|gif|svg|ya?ml|toml|sql|py|ipynb|sh|[cm]?[jt]s|log|crc|md5|sha\d+)$/i,
];

/** A file or folder that is hidden, unfinished or a writer's own bookkeeping. It is left out with no notice. */
export function isMarker(name: string): boolean {
  return MARKERS.some((pattern) => pattern.test(name));
}

/** A file whose name shows that it holds no records. */
export function isDocument(name: string): boolean {
  return DOCUMENTS.some((pattern) => pattern.test(name));
}
