// A process that exports rows, for tests that kill it or limit it. It reports its progress on standard error.
import { lastValueFrom, Subject } from 'rxjs';
import { openExport } from '../../../src/export/open-export.js';
import { invalidRow, OPTIONS } from './sample.js';

const { destination, rows, id = 'child', stall, options } = JSON.parse(process.argv[2]!);
try {
  const sink = await openExport(destination, { ...OPTIONS, ...options });
  const source = new Subject<ReturnType<typeof invalidRow>>();
  const feed = async () => {
    for (let number = 1; number <= rows && source.observed; number++) {
      source.next(invalidRow(number, { PROCESSING_ID: id }));
      if (number % 500 !== 0) continue;
      await sink.whenReady();
      if (options?.endless) await sink.durable().then(() => console.error(`durable ${number}`));
    }
    if (!stall) return source.complete();
    console.error('stalled');
    setInterval(() => {}, 1000);
  };
  await Promise.all([lastValueFrom(source.pipe(sink.operator), { defaultValue: null }), feed()]);
} catch (error) {
  console.error(`${(error as NodeJS.ErrnoException).code}: ${(error as Error).message}`);
  process.exitCode = 2;
}
