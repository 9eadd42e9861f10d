export { FileGate } from './file-gate.js';
export { GateOutputs } from './gate-outputs.js';
