/** A promise only when there is something to wait for, so that synchronous work stays synchronous. */
export type Wait = Promise<void> | undefined;

export function after(wait: Wait, next: () => Wait): Wait {
  return wait === undefined ? next() : wait.then(next);
}

/** Runs tasks one at a time, in order, and at once when it is idle. The first failure stops it. */
export class Turns {
  stopped = false;
  private tasks: (() => Wait)[] = [];
  private busy = false;
  private waiters: (() => void)[] = [];

  constructor(private readonly onError: (error: unknown) => void) {}

  add(task: () => Wait): void {
    if (this.stopped) return;
    this.tasks.push(task);
    if (!this.busy) this.drain();
  }

  /** Resolves when every task has run, or when it stops. */
  idle(): Wait {
    return this.busy && !this.stopped ? new Promise((wake) => this.waiters.push(wake)) : undefined;
  }

  stop(): void {
    this.stopped = true;
    this.tasks = [];
    this.wake();
  }

  private readonly drain = (): void => {
    this.busy = true;
    try {
      for (let task = this.tasks.shift(); task; task = this.tasks.shift()) {
        const wait = task();
        if (wait === undefined) continue;
        wait.then(this.drain, this.fail);
        return;
      }
    } catch (error) {
      this.fail(error);
    }
    this.busy = false;
    this.wake();
  };

  private readonly fail = (error: unknown): void => {
    if (this.stopped) return;
    this.stop();
    this.onError(error);
  };

  private wake(): void {
    for (const wake of this.waiters.splice(0)) wake();
  }
}
