import { sign } from 'node:crypto';
import {
  createAccount,
  createOperator,
  createUser,
  encodeAccount,
  encodeOperator,
  encodeUser,
  fromPublic,
  fromSeed,
  type KeyPair,
} from '@nats-io/jwt';
import { down, up } from './subjects.ts';

interface Identity {
  id: string;
  seed: string;
  jwt: string;
}

/** The secrets of one bus. Hubs and streams live in one account, and nodes in another. */
export interface BusKeys {
  format: 1;
  operator: Identity;
  system: Identity;
  hubs: Identity;
  nodes: Identity;
  hubUser: Identity;
  /** PEM. Vouches for the servers in place of the system's CAs. */
  ca?: string;
}

const UNLIMITED = {
  subs: -1,
  data: -1,
  payload: -1,
  imports: -1,
  exports: -1,
  conn: -1,
  leaf: -1,
  wildcards: true,
};
const STORAGE = { mem_storage: -1, disk_storage: -1, streams: -1, consumer: -1 };

const identity = (keys: KeyPair, jwt: string): Identity => ({
  id: keys.getPublicKey(),
  seed: new TextDecoder().decode(keys.getSeed()),
  jwt,
});

export async function createBusKeys(): Promise<BusKeys> {
  const [operator, hubUser] = [createOperator(), createUser()];
  const [system, hubs, nodes] = [createAccount(), createAccount(), createAccount()];
  const account = async (name: string, keys: KeyPair, claims: Parameters<typeof encodeAccount>[2]) =>
    identity(keys, await encodeAccount(name, keys, claims, { signer: operator }));
  // Shared as streams, not as services, so that a hub sees the reply subject that a node really chose.
  const joined = (gives: string, takes: string, other: KeyPair) => ({
    exports: [{ name: gives, subject: `${gives}.>`, type: 'stream' as const }],
    imports: [{ name: takes, subject: `${takes}.>`, type: 'stream' as const, account: other.getPublicKey() }],
  });

  return {
    format: 1,
    operator: identity(
      operator,
      await encodeOperator('muster', operator, { system_account: system.getPublicKey() }),
    ),
    system: await account('system', system, { limits: UNLIMITED }),
    hubs: await account('hubs', hubs, {
      limits: { ...UNLIMITED, ...STORAGE },
      ...joined('down', 'up', nodes),
    }),
    nodes: await account('nodes', nodes, { limits: UNLIMITED, ...joined('up', 'down', hubs) }),
    hubUser: identity(hubUser, await encodeUser('hub', hubUser, hubs)),
  };
}

/** What RFC 8410 puts before the 32 bytes of an Ed25519 key. */
const PKCS8_HEADER = Buffer.from('302e020100300506032b657004220420', 'hex');

/** The library's own derives its key in JavaScript for every call, which stalls a hub that a fleet dials at once. */
function signerOf({ id, seed }: Identity): KeyPair {
  const keys = fromSeed(new TextEncoder().encode(seed)) as KeyPair & { getRawSeed(): Uint8Array };
  const der = Buffer.concat([PKCS8_HEADER, keys.getRawSeed()]);
  return Object.assign(keys, {
    getPublicKey: () => id,
    // Asked only to see that there is one.
    getPrivateKey: () => der,
    sign: (input: Uint8Array) => sign(null, input, { key: der, format: 'der', type: 'pkcs8' }),
  });
}

/** Credentials for the holder of `publicKey` that reach one agent's subjects and nothing else. */
export const agentJwt = (keys: BusKeys, agent: string, publicKey: string): Promise<string> =>
  encodeUser(agent, fromPublic(publicKey), signerOf(keys.nodes), {
    pub: { allow: [up(agent, '>')], deny: [] },
    sub: { allow: [down(agent, '>')], deny: [] },
    subs: 20,
  });

/** Credentials for the holder of `publicKey` with which to ask servers about themselves. */
export const inspectorJwt = (keys: BusKeys, publicKey: string): Promise<string> =>
  encodeUser('inspector', fromPublic(publicKey), signerOf(keys.system));

/** A node's own key, which never leaves its process. */
export function createNodeKey(): { publicKey: string; seed: Uint8Array } {
  const keys = createUser();
  return { publicKey: keys.getPublicKey(), seed: keys.getSeed() };
}
