import { type Viewer, visibleTo } from '../accounts/visibility.ts';
import { deviceOf, Handle } from '../protocol/ids.ts';
import { Refusal } from '../protocol/refusal.ts';
import { ACT_AS_HEADER, POSITION_HEADER } from '../protocol/routes.ts';
import { ALLOWED, leastScopeFor, type Operation } from '../protocol/scopes.ts';
import { hashOf } from '../system/secret.ts';
import { createRateLimit } from './rate-limit.ts';
import type { Services } from './services.ts';

export const tokenIn = (authorization = ''): string | undefined =>
  /^bearer +(\S+)$/i.exec(authorization)?.[1];

/** Says who makes a request, or refuses it. */
export function createAuthentication(services: Services) {
  const { views } = services;
  const count = createRateLimit(services.now);

  async function personNamed(typed: string) {
    const handle = Handle.parse(typed);
    if (!views.account(handle)) await services.catchUp();
    const account = views.account(handle);
    if (account?.kind === 'person' && !views.isRevoked(handle)) return account;
    throw new Refusal('forbidden', `There is no person ${handle} to act as.`);
  }

  return async (header: (name: string) => string | undefined, operation: Operation): Promise<Viewer> => {
    const token = tokenIn(header('authorization'));
    if (token === undefined)
      throw new Refusal('signed-out', 'Sign in first: send `Authorization: Bearer TOKEN`.');
    const hash = hashOf(token);
    const id = deviceOf(hash);
    if (Number(header(POSITION_HEADER)) > views.position() || !views.device(id)) await services.catchUp();
    const [device, own] = [views.device(id), views.account(views.deviceAccount(hash) ?? '')];
    if (device?.scope && !own)
      throw new Refusal('signed-out', 'This token has expired, or has been revoked.');
    if (!device || !own)
      throw new Refusal(
        'signed-out',
        `${device ? 'This sign-in has been revoked' : 'This hub does not know this sign-in'}. Ask for a new link.`,
      );

    const [{ scope }, other] = [device, header(ACT_AS_HEADER)];
    if (scope && !ALLOWED[scope].includes(operation)) {
      const needed = leastScopeFor(operation);
      throw new Refusal(
        'forbidden',
        `This token has the scope ${scope}, and that needs ${needed ?? 'a sign-in'}.`,
      );
    }
    if (other !== undefined && scope !== 'act-as')
      throw new Refusal('forbidden', 'Acting as another needs a token with the scope act-as.');
    const account = other === undefined ? own : await personNamed(other);
    count(account.handle);
    return visibleTo(account, views, id);
  };
}
