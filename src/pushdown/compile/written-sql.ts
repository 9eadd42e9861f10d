import { type DataType, UNTYPED } from '../../data/data-type.js';
import { TestError } from '../../data/errors.js';
import type { Recipient } from '../../sql/as-written.js';
import type { SqlTarget } from '../../sql/operand.js';

/** Interrupts compiling, which is synchronous, to ask the database for a type. The test is then compiled again. */
export class TypeQuestion {
  constructor(
    readonly operand: string,
    readonly query: string,
    readonly reason: string | undefined,
    /** A refusal is an answer too, and no error. */
    readonly isTrial = false,
  ) {}
}

/** Knows the type of each piece of SQL that goes to a database as written. Without a catalog, none has a type. */
export class WrittenSql {
  /** Goes up with each piece that is used. */
  uses = 0;
  readonly recipient: Recipient;
  private readonly types = new Map<string, DataType>();
  private readonly refused = new Set<string>();

  constructor(target: SqlTarget) {
    const typeOf: Recipient['typeOf'] = (operand, relation, reason) => {
      this.uses++;
      const query = queryOf(operand, relation);
      const type = target.withoutCatalog ? UNTYPED : this.types.get(query);
      if (type === undefined) throw new TypeQuestion(operand, query, reason);
      return type;
    };
    this.recipient = { ...target, typeOf };
  }

  /** Whether the database can compute the operand over a relation. */
  accepts(operand: string, relation: string): boolean {
    const query = queryOf(operand, relation);
    if (!this.types.has(query) && !this.refused.has(query)) throw new TypeQuestion(operand, query, undefined, true);
    return this.types.has(query);
  }

  refuse({ query }: TypeQuestion): void {
    this.refused.add(query);
  }

  answer({ query, reason }: TypeQuestion, columns: readonly { readonly type: DataType }[]): void {
    if (columns.length !== 1) throw new TestError(`${reason ?? ''} The SQL must give one value.`.trim());
    this.types.set(query, columns[0]!.type);
  }
}

function queryOf(operand: string, relation: string): string {
  return `SELECT ${operand} AS rowgate_value FROM ${relation}`;
}
