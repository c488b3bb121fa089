// NATS's keys are Ed25519. Its library does that arithmetic in JavaScript, anew for each call, which took a
// sixth of a hub's first start. These do it with Node's own.
import { createPrivateKey, createPublicKey, sign } from 'node:crypto';
import { fromSeed, type KeyPair, Prefix } from '@nats-io/nkeys';
import { Codec } from '@nats-io/nkeys/lib/codec.js';
import type { Authenticator } from '@nats-io/transport-node';

/** What RFC 8410 puts before the 32 bytes of a private key. */
const PKCS8_HEADER = Buffer.from('302e020100300506032b657004220420', 'hex');

export function keyPairOf(seed: Uint8Array | string): KeyPair {
  const bytes = typeof seed === 'string' ? new TextEncoder().encode(seed) : seed;
  const { prefix, buf } = Codec.decodeSeed(bytes);
  const key = createPrivateKey({ key: Buffer.concat([PKCS8_HEADER, buf]), format: 'der', type: 'pkcs8' });
  const point = createPublicKey(key).export({ format: 'der', type: 'spki' }).subarray(-32);
  return Object.assign(fromSeed(bytes), {
    getPublicKey: () => new TextDecoder().decode(Codec.encode(prefix, point)),
    getPrivateKey: () => Codec.encode(Prefix.Private, Buffer.concat([buf, point])),
    sign: (input: Uint8Array) => sign(null, input, key),
  });
}

/** Presents `jwt` to a server, and proves that this is its holder. */
export function holderOf(jwt: string, seed: Uint8Array | string): Authenticator {
  const keys = keyPairOf(seed);
  return (nonce = '') => ({
    jwt,
    nkey: keys.getPublicKey(),
    sig: Buffer.from(keys.sign(Buffer.from(nonce))).toString('base64'),
  });
}
