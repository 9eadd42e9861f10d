import { it } from 'vitest';
import { dropScratchSchemas } from '../pushdown/support/source.js';

it('drops the schemas that an interrupted run left', () => dropScratchSchemas(process.env.ROWGATE_WAREHOUSE_URL));
