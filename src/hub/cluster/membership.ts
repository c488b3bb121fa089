import type { Home } from '../../system/home.ts';
import { readJson } from '../../system/json-file.ts';

/** What `muster cluster init` tells one hub. */
export interface Membership {
  format: 1;
  servers: string[];
  /** The address in this hub's links. */
  url: string;
  /** The addresses that commands and nodes may turn to. */
  hubs: string[];
}

export const readMembership = (home: Home) => readJson(home.hub.cluster) as Membership | undefined;
