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
  ) {}
}

/** Knows the type of each piece of SQL that goes to a database as written. Without a catalog, none has a type. */
export class WrittenSql {
  /** Goes up with each piece that is used. */
  uses = 0;
  readonly recipient: Recipient;
  private readonly types = new Map<string, DataType>();

  constructor(target: SqlTarget) {
    const typeOf: Recipient['typeOf'] = (operand, relation, reason) => {
      this.uses++;
      const query = `SELECT ${operand} AS rowgate_value FROM ${relation}`;
      const type = target.withoutCatalog ? UNTYPED : this.types.get(query);
      if (type === undefined) throw new TypeQuestion(operand, query, reason);
      return type;
    };
    this.recipient = { ...target, typeOf };
  }

  answer({ query, reason }: TypeQuestion, columns: readonly { readonly type: DataType }[]): void {
    if (columns.length !== 1) throw new TestError(`${reason ?? ''} The SQL must give one value.`.trim());
    this.types.set(query, columns[0]!.type);
  }
}
