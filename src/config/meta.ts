import type { ErrorObject } from 'ajv';
import { RowgateError } from '../data/errors.js';
import { requireCurrency } from '../data/parse/amount.js';
import { compileDateFormat } from '../data/parse/date-format.js';
import { didYouMean } from '../data/suggest.js';
import { isList, isMapping } from '../rules/python-text.js';
import { type Argument, NumberArgument } from '../rules/rule.js';
import { wrapNumeral } from './json-schema/exact-numbers.js';
import { column, table, test } from './meta-validators.generated.js';
import type { Problems } from './problems.js';
import { type Fields, field, mappingOf, type Setting } from './setting.js';

export interface ThresholdsMeta {
  readonly severity?: string;
  readonly warn_if?: string;
  readonly error_if?: string;
}

interface CheckMeta extends ThresholdsMeta {
  readonly enabled?: boolean;
}

interface MonitorsMeta extends ThresholdsMeta {
  readonly volume?: boolean;
  readonly schema?: boolean;
  readonly drift?: boolean;
  readonly ignore?: string | string[];
  readonly min_runs?: number;
  readonly max_runs?: number;
  readonly tolerance?: number;
}

/** The types that meta-schemas.json enforces. */
export interface Meta {
  readonly table: {
    readonly files?: string | string[];
    readonly additional_attributes?: string | string[];
    readonly json_schema?: string | (ThresholdsMeta & { readonly path?: string });
    readonly well_formed?: CheckMeta;
    readonly data_type?: CheckMeta;
    readonly columns?: CheckMeta;
    readonly not_empty?: CheckMeta;
    readonly monitors?: boolean | MonitorsMeta;
    readonly delimiter?: string;
    readonly quote?: string;
    readonly escape?: string;
    readonly comment?: string;
    readonly encoding?: string;
    readonly skip_rows?: number;
    readonly header_rows?: number;
    readonly skip_after_header?: number;
    readonly skip_footer?: number;
    readonly header?: boolean;
    readonly null_values?: string | string[];
    readonly keep_quoted_empty?: boolean;
    readonly keep_empty_rows?: boolean;
    readonly trim?: boolean;
    readonly decimal?: string;
    readonly thousands?: string;
    readonly currency?: string;
    readonly percent?: boolean;
    readonly accounting?: boolean;
    readonly date_format?: string;
    readonly sheet?: string | number;
    readonly fill_merged_cells?: boolean;
  };
  readonly column: {
    readonly aliases?: string | string[];
    readonly date_format?: string;
    readonly optional?: boolean;
    readonly mask?: boolean;
  };
  readonly test: { readonly score?: number; readonly explanation?: string; readonly null_fails?: boolean };
}

type Validator = ((data: unknown) => boolean) & { errors?: ErrorObject[] | null };

/** Misplacing one of these keys would silently skip a check or expose a masked value, so it is reported. */
export const SAFETY_KEYS = ['json_schema', 'null_fails', 'null_values', 'mask', 'monitors'];

/** The `meta.rowgate` keys of all the layers. A later layer wins, key by key. */
export function gatherMeta(layers: readonly Fields[], problems: Problems): Setting | undefined {
  const found = layers.flatMap((layer) => {
    const meta = layer.get('meta');
    for (const [key, { place }] of meta?.fields ?? []) {
      // Other keys belong to other tools, but a typo in `rowgate` would silently drop a mask.
      if (key !== 'rowgate' && didYouMean(key, ['rowgate'])) {
        problems.notice(place, `meta.${key} is ignored. Did you mean 'rowgate'?`);
      }
    }
    for (const key of SAFETY_KEYS) {
      const misplaced = layer.get(key) ?? field(meta, key);
      if (misplaced) problems.notice(misplaced.place, `'${key}' is ignored here. Move it under meta.rowgate.`);
    }
    const stray = layer.get('rowgate');
    if (stray) problems.mistake(stray.place, "'rowgate' belongs under 'meta'. Move it there.");
    return field(meta, 'rowgate') ?? [];
  });
  const last = found.at(-1);
  if (last === undefined) return undefined;
  const malformed = found.find(({ fields }) => fields === undefined);
  return malformed ?? mappingOf(new Map(found.flatMap(({ fields }) => [...fields!])), last.place);
}

/** Validates `meta.rowgate`. If it has mistakes, they are reported and the result is empty. */
export function checkMeta<Owner extends keyof Meta>(
  owner: Owner,
  meta: Setting | undefined,
  problems: Problems,
): Meta[Owner] {
  if (meta === undefined) return {};
  const validate = { table, column, test }[owner] as Validator;
  const json = toJson(meta.value);
  checkText(field(meta, 'date_format'), compileDateFormat, problems);
  checkText(field(meta, 'currency'), requireCurrency, problems);
  if (validate(json)) return json as Meta[Owner];
  for (const error of validate.errors ?? []) {
    if (error.keyword !== 'if') report(error, owner, meta, problems);
  }
  return {};
}

function checkText(setting: Setting | undefined, check: (text: string) => unknown, problems: Problems): void {
  if (typeof setting?.value !== 'string') return;
  try {
    check(setting.value);
  } catch (error) {
    if (!(error instanceof RowgateError)) throw error;
    problems.mistake(setting.place, error.message);
  }
}

function report(error: ErrorObject, owner: string, meta: Setting, problems: Problems): void {
  const steps = error.instancePath.split('/').slice(1);
  const setting = steps.reduce((at, step) => at.fields?.get(step) ?? at.items?.[Number(step)] ?? at, meta);
  const path = ['meta.rowgate', ...steps].join('.');
  if (error.keyword !== 'additionalProperties') {
    problems.mistake(setting.place, `${path} must be ${error.parentSchema?.description}.`);
    return;
  }
  const key: string = error.params.additionalProperty;
  const known = Object.keys(error.parentSchema?.properties);
  const hint = didYouMean(key, known) || ` The keys are ${known.join(', ')}.`;
  problems.mistake((setting.fields?.get(key) ?? setting).place, `${path} of a ${owner} has no key '${key}'.${hint}`);
}

function toJson(value: Argument): unknown {
  // Only an inline JSON Schema has a use for more digits than a double holds.
  if (value instanceof NumberArgument) return value.text.length > 15 ? wrapNumeral(value.text) : Number(value.text);
  if (isList(value)) return value.map(toJson);
  if (!isMapping(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, toJson(item)]));
}
