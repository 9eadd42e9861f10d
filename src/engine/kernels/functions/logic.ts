import type { Call } from '../../../expression/functions/definition.js';
import { type CallKernels, type Compiler, FALSE, TRUE, type TruthKernel } from '../kernel.js';
import { AND, combineTruths, negateTruths, OR, type TruthTable } from '../truths.js';
import { kindOf } from '../vector-kinds.js';
import { stringsOf } from './matching.js';

function connective(table: TruthTable): (call: Call, compile: Compiler) => TruthKernel {
  return ({ args }, compile) => {
    const [first, ...rest] = args.map(compile.truths);
    return (records) =>
      rest.reduce((truths, next) => combineTruths(truths, next(records), table, records.temporary), first!(records));
  };
}

export const LOGIC: CallKernels<Uint8Array> = {
  and: connective(AND),
  or: connective(OR),
  not({ args }, compile) {
    const operand = compile.truths(args[0]!);
    return (records) => negateTruths(operand(records), records.temporary);
  },
  is_null({ args }, compile) {
    const kind = kindOf(args);
    const operand = kind.compile(args[0]!, compile);
    return (records) => {
      const strings = stringsOf(args[0]!, records);
      if (strings === undefined) return kind.findNulls(operand(records), records);
      const out = records.temporary.bytes(records.length);
      for (let row = 0; row < strings.length; row++) out[row] = strings[row] === null ? TRUE : FALSE;
      return out;
    };
  },
};
