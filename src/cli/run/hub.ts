import type { Home } from '../../system/home.ts';
import { inForeground } from './lifetime.ts';
import { announce, type OwnHubOptions, startOwnHub } from './own-hub.ts';

export const runHub = (
  home: Home,
  options: OwnHubOptions & { open: boolean; link?: boolean; json: boolean },
): Promise<void> =>
  inForeground(async (lifetime) => {
    const hub = await startOwnHub(home, options, lifetime);
    await announce(hub, options);
    await Promise.race([lifetime.interrupted, hub.failed]);
  });
