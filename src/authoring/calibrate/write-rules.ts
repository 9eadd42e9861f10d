import { AtomicFile, publishFiles } from '../../export/files/atomic-file.js';
import type { Calibration } from './calibrate.js';

/** Every file is written in full before the first is replaced. */
export async function writeRules(edited: Calibration['files']): Promise<void> {
  const files: AtomicFile[] = [];
  try {
    for (const { path, text } of edited) {
      const file = new AtomicFile(path);
      files.push(file);
      file.write(text);
    }
    await publishFiles(files);
  } finally {
    for (const file of files) file.abort();
  }
}
