import { isDatabaseUrl } from '../databases/url.js';
import type { Store } from './destination.js';

export async function openStore(
  destination: string,
  options: { readonly escapeFormulas: boolean; readonly configurationId?: string },
): Promise<Store> {
  if (isDatabaseUrl(destination))
    return (await import('./database/store.js')).openDatabaseStore(destination, options.configurationId);
  const { DirectoryStore } = await import('./directory/store.js');
  return new DirectoryStore(destination, options.escapeFormulas);
}
