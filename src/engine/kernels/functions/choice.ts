import type { Spans } from '../../../data/batch.js';
import type { Call } from '../../../expression/functions/definition.js';
import type { Typed } from '../../../expression/tree.js';
import type { Records } from '../../records/records.js';
import { cellsOf, inferredOrdering } from '../inferred.js';
import type { CallKernels, Compiler, Kernel } from '../kernel.js';
import { combineTruths, EQUAL, GREATER, LESS, OR, type Outcomes } from '../truths.js';
import { kindOf } from '../vector-kinds.js';

// Each of these works out every alternative for every row, and then picks. What an alternative is unsure of counts
// only where it is picked.

export function compileCase(node: Typed & { kind: 'case' }, compile: Compiler): Kernel<unknown> {
  const kind = kindOf([node]);
  const branches = node.branches.map(
    ({ when, result }) => [compile.truths(when), kind.compile(result, compile)] as const,
  );
  const otherwise = kind.compile(node.otherwise, compile);
  return (records) =>
    branches.reduceRight(
      (rest, [when, result]) => kind.choose(when(records), result(records), rest, records),
      otherwise(records),
    );
}

function extreme(isBetter: Outcomes): (call: Call, compile: Compiler) => Kernel<unknown> {
  return (call, compile) => {
    const kind = kindOf([call]);
    const args = call.args.map((arg) => kind.compile(arg, compile));
    const [inferred, found] = [inferredOrdering(isBetter), { scale: 0 }];
    const beats = (next: unknown, best: unknown, records: Records): Uint8Array =>
      call.type.kind === 'untyped'
        ? inferred([cellsOf(next as Spans, found, records), cellsOf(best as Spans, found, records)], records)
        : kind.compare(next, best, isBetter, records);
    return (records) =>
      args
        .map((arg) => arg(records))
        .reduce((best, next) => {
          const takesNext = combineTruths(
            kind.findNulls(best, records),
            beats(next, best, records),
            OR,
            records.temporary,
          );
          return kind.choose(takesNext, next, best, records);
        });
  };
}

/** Their vectors are of whatever kind the call's type has. */
export const CHOICE: CallKernels<unknown> = {
  coalesce(call, compile) {
    const kind = kindOf([call]);
    const args = call.args.map((arg) => kind.compile(arg, compile));
    return (records) =>
      args
        .map((arg) => arg(records))
        .reduceRight((rest, vector) => kind.choose(kind.findNulls(vector, records), rest, vector, records));
  },
  nullif(call, compile) {
    const kind = kindOf([call]);
    if (kindOf(call.args) !== kind) return undefined;
    const [left, right] = call.args.map((arg) => kind.compile(arg, compile));
    return (records) => {
      const vector = left!(records);
      return kind.choose(kind.compare(vector, right!(records), EQUAL, records), kind.nulls(records), vector, records);
    };
  },
  greatest: extreme(GREATER),
  least: extreme(LESS),
};
