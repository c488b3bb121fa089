import { createNodeKey } from '../../src/bus/credentials.ts';
import { dial } from '../../src/bus/node-side.ts';
import { createClient } from '../../src/client/client.ts';
import { HEARTBEAT_INTERVAL } from '../../src/protocol/limits.ts';
import { NODE_PROTOCOL } from '../../src/protocol/wanted.ts';
import { advertOf } from './advert.ts';

/** An agent's real credentials on the roster of `general`, with no node behind them. */
export async function bareAgent({ api: admin, url }, account: string, name = 'desk') {
  const { link } = await admin.call('invite', { handle: account, machine: true, channels: ['general'] });
  const secret = new URL(link).hash.slice(1);
  const { token } = await createClient({ url }).call('signIn', { secret, device: 'node' });
  const api = createClient({ url, token });
  const { agent } = await api.call('enrol', { driverId: name, displayName: name, serves: ['general'] });
  await admin.call('addToRoster', { channel: 'general', agent });
  const { publicKey, seed } = createNodeKey();
  const access = await api.call('connect', { agent, publicKey, protocol: NODE_PROTOCOL });
  const pushed = [];
  const line = await dial({
    ...access,
    hub: { url, token },
    seed,
    boot: 'firstrun1',
    onWanted: (wanted) => pushed.push(wanted),
  });
  const call = (verb, request = {}) => line.call(verb, { position: 0, ...request });
  await call('hello', { revision: 1, advert: advertOf(name) });
  async function beat() {
    const { wanted } = await call('heartbeat', { leases: [] });
    await call('heartbeat', { leases: wanted?.leases ?? [] });
  }
  const beating = setInterval(() => beat().catch(() => {}), HEARTBEAT_INTERVAL);
  const close = () => (clearInterval(beating), line.close());
  return { agent, api, token, access, seed, pushed, call, close };
}
