import { randomBytes } from 'node:crypto';
import type { TextRow } from '../../data/value.js';
import type { Database, LoadableDatabase, SchemaName, WriteSession } from '../../databases/database.js';

/** A writer's connection, on which rows wait in stages until they are published. */
export interface Staging {
  /** The current connection, which a reconnect replaces. */
  readonly database: Database;
  /** @param near Where its rows will go. The schema is created if the stage needs it. */
  stage(near: SchemaName, width: number): Stage;
  /** Does the work, in a transaction if the database has them, and then drops the stages. */
  publish(work: (database: Database) => Promise<void>): Promise<void>;
  close(): Promise<void>;
}

/** A table of text columns, which `stageColumns` names. It is created with its first rows. */
export interface Stage {
  load(rows: readonly TextRow[]): Promise<void>;
  /** What follows FROM to give the rows, once there are some. */
  readonly from: string;
}

export function stageColumns(width: number): string[] {
  return Array.from({ length: width }, (_, index) => `c${index}`);
}

/**
 * A pooler may give a transaction another connection, and other runs share a warehouse's schema. The name is unique so
 * that no run publishes the rows of another.
 */
export function newStageName(): string {
  return `rowgate_stage_${randomBytes(8).toString('hex')}`;
}

/** Names a temporary table for the session's next transaction. */
export function newTemporaryTable(session: WriteSession): { schema: string; name: string } {
  const name = newStageName();
  session.addStage(name);
  return { schema: 'pg_temp', name };
}

/** @param reconnect Opens the same URL again, which gives the same kind of database. */
export function openWriteSession(database: LoadableDatabase, reconnect: () => Promise<Database>): WriteSession {
  return database.writeSession(reconnect as () => Promise<LoadableDatabase>);
}

/** Stages in temporary tables, and publishes in one transaction. */
export class TemporaryStaging implements Staging {
  constructor(private readonly session: WriteSession) {}

  get database(): Database {
    return this.session.database;
  }

  stage(_: SchemaName, width: number): Stage {
    const [table, columns] = [newTemporaryTable(this.session), stageColumns(width)];
    let created: Promise<void> | undefined;
    return {
      from: table.name,
      load: async (rows) => {
        created ??= this.database.execute(
          `create temporary table ${table.name} (${columns.map((name) => `${name} text`).join(', ')})`,
        );
        await created;
        await this.session.database.load(table, columns, rows);
      },
    };
  }

  publish(run: (database: Database) => Promise<void>): Promise<void> {
    return this.session.transact({ run, exclusive: true, repeatable: false });
  }

  close(): Promise<void> {
    return this.session.close();
  }
}
