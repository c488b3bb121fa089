import { createHash, randomBytes } from 'node:crypto';

const spell = (bytes: Buffer, length: number) =>
  BigInt(`0x${bytes.toString('hex')}`)
    .toString(36)
    .padStart(length, '0')
    .slice(-length);

/** Lower-case letters and digits that the same pieces always give. */
export const derivedId = (length: number, ...pieces: string[]): string =>
  spell(createHash('sha256').update(JSON.stringify(pieces)).digest(), length);

export const randomId = (length: number): string => spell(randomBytes(32), length);
