import type { Limits } from '../../data/reading-options.js';
import type { TextReader } from '../read-text.js';
import type { SettingReader } from '../setting-reader.js';
import type { Project } from './project.js';

/** What every step of reading one rule set needs. */
export interface Context {
  readonly project: Project;
  readonly limits: Limits;
  readonly files: TextReader;
  readonly read: SettingReader;
}
