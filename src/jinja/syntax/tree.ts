import type { FileLine } from '../../rules/file-line.js';
import type { Value } from '../values.js';

export type Expression =
  | { readonly kind: 'literal'; readonly value: Value }
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'list' | 'tuple'; readonly items: readonly Expression[] }
  | { readonly kind: 'dict'; readonly pairs: readonly (readonly [Expression, Expression])[] }
  | { readonly kind: 'attribute'; readonly object: Expression; readonly name: string }
  | { readonly kind: 'item'; readonly object: Expression; readonly key: Expression }
  /** The bounds are the start, the stop and the step. */
  | { readonly kind: 'slice'; readonly object: Expression; readonly bounds: readonly Expression[] }
  | Call
  /** The first argument is the value before `|` or `is`. */
  | { readonly kind: 'filter' | 'test'; readonly name: string; readonly args: readonly CallArgument[] }
  | { readonly kind: 'unary'; readonly operator: string; readonly operand: Expression }
  | { readonly kind: 'binary'; readonly operator: string; readonly left: Expression; readonly right: Expression }
  /** `a < b <= c` has three operands and two operators. */
  | { readonly kind: 'compare'; readonly operands: readonly Expression[]; readonly operators: readonly string[] }
  | { readonly kind: 'choice'; readonly test: Expression; readonly yes: Expression; readonly no?: Expression };

export interface Call {
  readonly kind: 'call';
  readonly callee: Expression;
  readonly args: readonly CallArgument[];
}

export interface CallArgument {
  /** A keyword, or `*` or `**` for an argument that is spread. */
  readonly name?: string;
  readonly value: Expression;
}

export type Body = readonly Statement[];

export type Statement = { readonly place: FileLine | undefined } & (
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'output' | 'do'; readonly value: Expression }
  | { readonly kind: 'if'; readonly test: Expression; readonly body: Body; readonly otherwise: Body }
  | ForLoop
  | { readonly kind: 'break' | 'continue' }
  | { readonly kind: 'set'; readonly target: Expression; readonly value: Expression }
  /** A set block or, without a target, a filter block. `value` reads the body's text by the name `BODY`. */
  | { readonly kind: 'capture'; readonly target?: Expression; readonly value: Expression; readonly body: Body }
  | { readonly kind: 'with'; readonly assignments: readonly (readonly [Expression, Expression])[]; readonly body: Body }
  | { readonly kind: 'macro'; readonly macro: MacroTree }
  | { readonly kind: 'call'; readonly call: Call; readonly caller: MacroTree }
);

/** No template can spell this name. */
export const BODY = '(body)';

export interface ForLoop {
  readonly kind: 'for';
  readonly target: Expression;
  readonly items: Expression;
  readonly test: Expression | undefined;
  readonly recursive: boolean;
  readonly body: Body;
  readonly otherwise: Body;
}

export interface MacroTree {
  readonly name: string;
  readonly place: FileLine | undefined;
  readonly parameters: readonly { readonly name: string; readonly fallback?: Expression }[];
  /** A macro takes extra arguments, or a caller, only if its body names `varargs`, `kwargs` or `caller`. */
  readonly varargs: boolean;
  readonly kwargs: boolean;
  readonly caller: boolean;
  readonly body: Body;
}
