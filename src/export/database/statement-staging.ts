import { setTimeout as sleep } from 'node:timers/promises';
import { TEXT } from '../../data/data-type.js';
import type { TextRow } from '../../data/value.js';
import { type Database, DatabaseError, isConnectionLoss, type SchemaName } from '../../databases/database.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { qualify } from '../../sql/qualify.js';
import { describeExcess, fitsStatement } from '../../sql/statement-size.js';
import { newStageName, type Stage, type Staging, stageColumns } from './staging.js';

/** A longer INSERT is slow to parse, even where it is allowed. */
const INSERT_BYTES = 1_000_000;
const INSERT_ROWS = 10_000;
const RETRY_DELAYS_MS = [100, 500, 2000, 5000, 15_000];
/** A failure that comes later has been waited out by the driver already. */
const RETRY_FOR_MS = 60_000;
/** A session that has been idle for longer may have expired. */
const IDLE_MS = 60_000;

/** Stages in ordinary tables, by INSERT statements. It needs no bulk path, temporary table or transaction. */
export class StatementStaging implements Staging {
  private readonly closing = new AbortController();
  private readonly tables: string[] = [];
  private readonly schemas = new Set<string>();
  private usedAt = Date.now();
  private running: Promise<unknown> | undefined;
  private closed: Promise<void> | undefined;

  constructor(
    public database: Database,
    private readonly connect: () => Promise<Database>,
  ) {}

  /** Each row has a number, so an INSERT whose answer was lost can be sent again, and its copies told apart. */
  stage(near: SchemaName, width: number): Stage {
    const { dialect } = this.database;
    const table = qualify(near, newStageName(), dialect);
    const columns = [...stageColumns(width), 'rowgate_row'];
    const definitions = columns.map((name) => `${name} ${dialect.typeName(TEXT)}`).join(', ');
    let count = 0;
    return {
      from: `(SELECT DISTINCT * FROM ${table}) AS rowgate_staged`,
      load: async (rows) => {
        if (!this.tables.includes(table)) {
          await this.ensureSchema(near);
          this.tables.push(table);
          const create = `CREATE TABLE IF NOT EXISTS ${table} (${definitions}) ${dialect.stageClause ?? ''}`;
          await this.repeat((database) => database.execute(create.trim()));
        }
        const numbered = rows.map((row) => [...row, `${count++}`]);
        for (const insert of inserts(`${table} (${columns.join(', ')})`, numbered, dialect))
          await this.repeat((database) => database.execute(insert));
      },
    };
  }

  async ensureSchema(schema: SchemaName): Promise<void> {
    if (!this.schemas.has(schema.schema))
      await this.repeat((database) => database.catalog.ensureSchema(database, schema));
    this.schemas.add(schema.schema);
  }

  async publish(work: (database: Database) => Promise<void>): Promise<void> {
    // The work is never repeated, so it must not be the first to meet a dead connection.
    if (Date.now() - this.usedAt > IDLE_MS) await this.repeat((database) => database.catalog.current(database));
    await this.track(work(this.database));
    await this.dropStages();
  }

  /** Does work that is harmless to do twice, with a new connection each time that one is lost. */
  async repeat<T>(work: (database: Database) => Promise<T>): Promise<T> {
    const { signal } = this.closing;
    const deadline = Date.now() + RETRY_FOR_MS;
    for (let attempt = 0; ; attempt++) {
      try {
        signal.throwIfAborted();
        if (attempt > 0) await this.track(this.reconnect());
        return await this.track(work(this.database));
      } catch (error) {
        if (!isConnectionLoss(error) || attempt === RETRY_DELAYS_MS.length || Date.now() > deadline) throw error;
        await sleep(RETRY_DELAYS_MS[attempt], undefined, { signal });
      }
    }
  }

  close(): Promise<void> {
    this.closed ??= (async (): Promise<void> => {
      this.closing.abort();
      if (this.running) await Promise.allSettled([this.database.cancel(), this.running]);
      await this.dropStages();
      await this.database.close().catch(() => {});
    })();
    return this.closed;
  }

  private track<T>(work: Promise<T>): Promise<T> {
    const outer = this.running;
    this.running ??= work;
    return work.finally(() => {
      this.running = outer;
      this.usedAt = Date.now();
    });
  }

  private async reconnect(): Promise<void> {
    const lost = this.database;
    this.database = await this.connect();
    await lost.close().catch(() => {});
  }

  /** What is published stands, even if a stage is left behind. */
  private async dropStages(): Promise<void> {
    for (const table of this.tables.splice(0)) {
      const isLost = await this.database.execute(`DROP TABLE IF EXISTS ${table}`).then(() => false, isConnectionLoss);
      if (isLost) return;
    }
  }
}

function* inserts(into: string, rows: readonly TextRow[], dialect: SqlDialect): Generator<string> {
  const start = `INSERT INTO ${into} VALUES\n`;
  const room = Math.min(INSERT_BYTES, dialect.can.statementBytes ?? INSERT_BYTES) - Buffer.byteLength(start);
  let tuples: string[] = [];
  let bytes = 0;
  for (const row of rows) {
    const tuple = `(${row.map((cell) => (cell === null ? 'NULL' : dialect.text(cell))).join(',')})`;
    const size = Buffer.byteLength(tuple) + 1;
    if (size > room && !fitsStatement(start + tuple, dialect))
      throw new DatabaseError(
        `the statement for one row ${describeExcess(start + tuple, dialect)}. Write to a file or a directory instead`,
      );
    if (tuples.length === INSERT_ROWS || (tuples.length > 0 && bytes + size > room)) {
      yield start + tuples.join(',');
      [tuples, bytes] = [[], 0];
    }
    tuples.push(tuple);
    bytes += size;
  }
  if (tuples.length > 0) yield start + tuples.join(',');
}
