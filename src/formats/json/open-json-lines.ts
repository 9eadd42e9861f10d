import type { ByteSource } from '../bytes/byte-source.js';
import type { Input, InputOptions } from '../input.js';
import { openJson } from './open-json.js';

export function openJsonLines(bytes: ByteSource, options: InputOptions): Promise<Input> {
  return openJson(bytes, options, 'lines');
}
