import { refuseTooDeep } from '../../expression/parse.js';
import type { Shape } from '../shape.js';

/** A subject is parsed only once the header shows that it is no column, which is too late to name its place. */
export function refuseDeepSubjects(shape: Shape, maxDepth?: number): void {
  const parts = new Set<object>([shape]);
  for (const part of parts) {
    if ('kind' in part && part.kind === 'subject' && 'text' in part) refuseTooDeep(String(part.text), maxDepth);
    for (const child of Object.values(part)) if (typeof child === 'object' && child !== null) parts.add(child);
  }
}
