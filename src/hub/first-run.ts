import { userInfo } from 'node:os';
import { visibleTo } from '../accounts/visibility.ts';
import { ANYONE, channelAddress, MUSTER } from '../protocol/ids.ts';
import { nameFrom } from '../rules/names.ts';
import type { Device } from '../system/sign-in.ts';
import { FIRST_CHANNEL } from './routes/accounts.ts';
import { demand, type Services } from './services.ts';

export const FIRST_MACHINE = 'agent';

function ownerHandle(): string {
  const handle = nameFrom(userInfo().username, 'owner');
  return ['root', FIRST_MACHINE, ANYONE, MUSTER].includes(handle) ? 'owner' : handle;
}

/**
 * Signs in the hub's owner, whom it first creates along with the first channel. Whoever has the bus's keys
 * owns the hub anyway. Every step can be repeated, so a first run that was cut short is finished by the next.
 */
export async function signInOwner(services: Services): Promise<Device> {
  const { accounts, views } = services;
  const handle = views.hubOwner() ?? ownerHandle();
  const { account } = await accounts.ensure({ handle, kind: 'person', owner: null, ownsHub: true }, null);
  if (views.members(FIRST_CHANNEL).length === 0) {
    const owner = visibleTo(account, views);
    await demand(services, owner, channelAddress(FIRST_CHANNEL), { type: 'create', by: handle });
    await demand(services, owner, channelAddress(FIRST_CHANNEL), { type: 'switch', enabled: true });
    await accounts.addMember(FIRST_CHANNEL, handle, 'admin', null);
  }
  const token = await accounts.addDevice(handle, 'the hub itself');
  await services.catchUp();
  return { account: handle, token };
}
