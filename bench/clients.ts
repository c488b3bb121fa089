import { createClient } from '../src/client/client.ts';
import { inLanes, numbers } from './figures.ts';
import type { Muster } from './muster.ts';
import type { Stage } from './stage.ts';

// A protocol client finishes a task at once, unless its text ends in one of these.
export const HOLD = 'hold this';
export const FALL_SILENT = 'fall silent';

const PER_PROCESS = 500;

export interface Enrolled {
  url: string;
  token: string;
  agent: string;
  /** `account/name` */
  name: string;
  displayName: string;
  serves: string[];
}

/** A machine account with `count` agents, which are on the roster of these channels. */
export async function enrolClients({ api, url }: Muster, handle: string, serves: string[], count: number) {
  const { link } = await api.call('invite', { handle, machine: true, channels: serves });
  const secret = new URL(String(link)).hash.slice(1);
  const { token } = await createClient({ url }).call('signIn', { secret, device: 'clients' });
  return inLanes(numbers(count), 1, async (number): Promise<Enrolled> => {
    const displayName = `client-${number}`;
    const { agent, name } = await createClient({ url, token }).call('enrol', {
      driverId: displayName,
      displayName,
      serves,
    });
    for (const channel of serves) await api.call('addToRoster', { channel, agent });
    return { url, token, agent, name, displayName, serves };
  });
}

/** Settles once all of them are online. */
export const startClients = (stage: Stage, agents: Enrolled[]): Promise<unknown> =>
  Promise.all(
    numbers(Math.ceil(agents.length / PER_PROCESS)).map((number) =>
      stage.startHelper('agents', agents.slice(number * PER_PROCESS, (number + 1) * PER_PROCESS)),
    ),
  );
