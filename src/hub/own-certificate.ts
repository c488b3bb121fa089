import { DAY } from '../protocol/limits.ts';
import { readJson, writeJson } from '../system/json-file.ts';
import type { Credentials } from './certificate.ts';
import { certify, newKey, stillServes } from './certify.ts';

/** Apple's systems refuse a longer life than 825 days. */
const LIFE = 800 * DAY;
const RENEW_WITHIN = 200 * DAY;

export const certifyHub = async (key: string, names: string[], now: number): Promise<Credentials> => ({
  key,
  cert: await certify({ use: 'hub', title: 'Muster hub', key, names, now, life: LIFE }),
});

/**
 * The certificate that a hub makes for itself. Its key is made once, since every joined computer has pinned it.
 * The certificate around the key is made again only for a new name or near its end, since browsers then warn anew.
 */
export async function ownCertificate(file: string, names: string[], now = Date.now()): Promise<Credentials> {
  const stored = readJson(file) as Credentials | undefined;
  if (stored && stillServes(stored.cert, names, now + RENEW_WITHIN)) return stored;
  const made = await certifyHub(stored?.key ?? newKey(), names, now);
  await writeJson(file, made);
  return made;
}
