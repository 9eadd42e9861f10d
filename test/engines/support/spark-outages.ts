import { beforeAll, describe, expect, it } from 'vitest';
import { allRows, isConnectionLoss } from '../../../src/databases/database.js';
import { connected, run } from '../../pushdown/support/source.js';
import { faultyProxy } from './faulty-proxy.js';

/** Strikes once, when `isDue` first holds. */
function once(fault, isDue) {
  const strike = (bytes, from) => {
    if (strike.hasStruck || !isDue(bytes, from)) return undefined;
    strike.hasStruck = true;
    return fault;
  };
  return strike;
}

/** Holds for the server's first bytes after the client has sent the word. */
function answerTo(word) {
  let isAsked = false;
  return (bytes, from) => {
    isAsked ||= bytes.includes(word);
    return isAsked && from === 'server';
  };
}

export function survivesOutages(url) {
  const through = async (fault, deadline, work) =>
    connected(`${await faultyProxy(url(), fault)}/;deadline=${deadline}`, work);
  beforeAll(() => run(url(), 'create table outages (mark string)'));

  describe.each(['drop', 'stall'])('a connection that meets a %s', (fault) => {
    it('in the middle of a result gives each row once', async () => {
      let received = 0;
      const strike = once(fault, (bytes, from) => {
        if (from === 'server') received += bytes.length;
        return received > 200_000;
      });
      const rows = await through(strike, 10, (database) => allRows(database, 'select id from range(0, 60000, 1, 6)'));
      expect([strike.hasStruck, rows.join()]).toEqual([true, Array.from({ length: 60_000 }, (_, id) => id).join()]);
    });

    it.each([
      ['request', (word) => (bytes) => bytes.includes(word)],
      ['answer', answerTo],
    ])("at an INSERT's %s writes once", async (moment, dueAt) => {
      const mark = `${fault} at the ${moment}`;
      const strike = once(fault, dueAt(mark));
      await through(strike, 10, (database) => database.execute(`insert into outages values ('${mark}')`));
      expect([strike.hasStruck, await run(url(), `select count(*) from outages where mark = '${mark}'`)]).toEqual([
        true,
        [['1']],
      ]);
    });

    it('for good ends in an error that names the deadline', async () => {
      let isDown = false;
      await through(
        () => (isDown ? fault : undefined),
        3,
        async (database) => {
          isDown = true;
          const error = await allRows(database, 'select 1').catch((thrown) => thrown);
          expect([isConnectionLoss(error), error.message]).toEqual([
            true,
            expect.stringMatching(/^sc:.* gave no answer within the deadline of 3 s/),
          ]);
        },
      );
    });
  });

  it('waits for a statement that runs past the deadline', async () => {
    const sleeping = "select java_method('java.lang.Thread', 'sleep', 4000L) is not null";
    expect(
      await through(
        () => undefined,
        3,
        (database) => allRows(database, sleeping),
      ),
    ).toHaveLength(1);
  });
}
