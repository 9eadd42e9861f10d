export { distinctNames } from '../data/distinct-names.js';
