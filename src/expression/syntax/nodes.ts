import type { Expr } from '../tree.js';

export const NULL: Expr = { kind: 'literal', type: 'null', text: 'null' };

export function column(name: string): Expr {
  return { kind: 'column', name };
}

export function quotedColumn(name: string): Expr {
  return { kind: 'column', name, quoted: true };
}

export function stringLiteral(text: string): Expr {
  return { kind: 'literal', type: 'string', text };
}

export function numberLiteral(text: string): Expr {
  return { kind: 'literal', type: 'number', text };
}

export function booleanLiteral(value: boolean): Expr {
  return { kind: 'literal', type: 'boolean', text: String(value) };
}

export function call(name: string, args: readonly Expr[]): Expr {
  return { kind: 'call', name, args };
}

export function not(arg: Expr): Expr {
  return call('not', [arg]);
}
