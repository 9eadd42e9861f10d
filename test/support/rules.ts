/** A properties file for one table `t`. JSON is YAML too. `columns` maps each name to a type, or to its properties. */
export function rulesFor(columns, table = {}, others = []) {
  const listed = Object.entries(columns).map(([name, column]) => ({
    name,
    ...(typeof column === 'string' ? { data_type: column } : column),
  }));
  return JSON.stringify({ version: 2, models: [{ name: 't', columns: listed, ...table }, ...others] });
}

export const holds = (name, expression, config = {}) => ({
  'dbt_utils.expression_is_true': { name, expression, config },
});
export const keyedBy = (...columns) => ({ constraints: [{ type: 'primary_key', columns }] });
export const uniqueOn = (name, ...columns) => ({
  'dbt_utils.unique_combination_of_columns': { name, combination_of_columns: columns },
});
