import type { Rule } from '../rule.js';
import { acceptedValues } from './accepted-values.js';
import { notNull } from './not-null.js';
import { relationships } from './relationships.js';
import { unique } from './unique.js';

export const DBT_RULES: readonly Rule[] = [acceptedValues, notNull, relationships, unique];
