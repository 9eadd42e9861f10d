export { spans } from './cells';
export { moments } from './moments';
export { numbers } from './numbers';
export { configure } from './settings';
export { nextHeader, nextSingleQuoted, nextSwallower } from './suspects';
export { scan, skim } from './sweep';
