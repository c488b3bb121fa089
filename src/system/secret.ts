import { createHash, timingSafeEqual } from 'node:crypto';

/** What is stored in place of a link's or a token's secret. */
export const hashOf = (secret: string): string => createHash('sha256').update(secret).digest('hex');

/** Takes as long wherever the two differ. */
export const isSameSecret = (shown: string, secret: string): boolean =>
  timingSafeEqual(Buffer.from(hashOf(shown)), Buffer.from(hashOf(secret)));
