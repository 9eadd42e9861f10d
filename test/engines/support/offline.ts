import { existsSync } from 'node:fs';
import { networkInterfaces } from 'node:os';

/** Call it before a vendor's driver is loaded, since some probe the network as soon as they are. */
export function requireOffline() {
  const isOffline = Object.keys(networkInterfaces()).every((name) => name === 'lo');
  if (!isOffline || process.env.METADATA_SERVER_DETECTION !== 'none')
    throw new Error("These tests load a vendor's driver. Run them with npm run test:engines, or under .ci/offline.");
  if (!existsSync(process.env.NODE_PATH)) throw new Error("The vendors' drivers are missing. Run .ci/install-engines.");
}
