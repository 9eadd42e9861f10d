export { profileCheck } from './profile-check.js';
export { TableSketch } from './table-sketch.js';
