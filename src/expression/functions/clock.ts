import { Moment } from '../../data/value.js';
import { convertMoment } from '../values/moments.js';
import { type Definition, signature, strict } from './definition.js';

/** The run's start, so that every row and thread sees the same time. */
function startOfRun(kind: Moment['kind']): Definition {
  return {
    ...signature([], { kind }),
    compile: strict((_, { clock }) =>
      convertMoment(new Moment('instant', BigInt(clock.now) * 1000n), kind, clock.timezone),
    ),
  };
}

export const CLOCK = {
  current_date: startOfRun('date'),
  current_timestamp: startOfRun('instant'),
  now: startOfRun('instant'),
  localtimestamp: startOfRun('timestamp'),
} satisfies Record<string, Definition>;
