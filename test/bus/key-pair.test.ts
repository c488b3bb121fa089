import { createAccount, createOperator, createUser } from '@nats-io/nkeys';
import { jwtAuthenticator } from '@nats-io/transport-node';
import { expect, it } from 'vitest';
import { holderOf, keyPairOf } from '../../src/bus/key-pair.ts';

it.each([createOperator, createAccount, createUser])(
  "agrees with NATS's own library on a key of %o",
  (create) => {
    const theirs = create();
    const ours = keyPairOf(theirs.getSeed());
    expect(ours.getPublicKey()).toBe(theirs.getPublicKey());
    expect(ours.getPrivateKey()).toEqual(theirs.getPrivateKey());
    expect(holderOf('jwt', theirs.getSeed())('nonce')).toEqual(
      jwtAuthenticator('jwt', theirs.getSeed())('nonce'),
    );
  },
);
