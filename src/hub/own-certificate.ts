import { createPrivateKey, createPublicKey, generateKeyPairSync, subtle, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { DAY } from '../protocol/limits.ts';
import { readJson, writeJson } from '../system/json-file.ts';
import { covers, type Credentials } from './certificate.ts';

/** Apple's systems refuse a longer life than 825 days. */
const LIFE = 800 * DAY;
const RENEW_WITHIN = 200 * DAY;
const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

const newKey = () =>
  String(
    generateKeyPairSync('ec', { namedCurve: ALGORITHM.namedCurve }).privateKey.export({
      type: 'pkcs8',
      format: 'pem',
    }),
  );

async function certify(key: string, names: string[], now: number): Promise<string> {
  // The library needs this to have run before it loads.
  await import('reflect-metadata');
  const x509 = await import('@peculiar/x509');
  const pkcs8 = createPrivateKey(key).export({ type: 'pkcs8', format: 'der' });
  const spki = createPublicKey(key).export({ type: 'spki', format: 'der' });
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    name: 'CN=Muster hub',
    notBefore: new Date(now - DAY),
    notAfter: new Date(now + LIFE),
    signingAlgorithm: ALGORITHM,
    keys: {
      privateKey: await subtle.importKey('pkcs8', pkcs8, ALGORITHM, false, ['sign']),
      publicKey: await subtle.importKey('spki', spki, ALGORITHM, true, ['verify']),
    },
    extensions: [
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      new x509.SubjectAlternativeNameExtension(
        names.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value })),
      ),
    ],
  });
  return certificate.toString('pem');
}

/**
 * The certificate that a hub makes for itself. Its key is made once, since every joined computer has pinned it.
 * The certificate around the key is made again only for a new name or near its end, since browsers then warn anew.
 */
export async function ownCertificate(file: string, names: string[], now = Date.now()): Promise<Credentials> {
  const stored = readJson(file) as Credentials | undefined;
  if (stored) {
    const certificate = new X509Certificate(stored.cert);
    const lasts = Date.parse(certificate.validTo) - now > RENEW_WITHIN;
    if (lasts && names.every((name) => covers(certificate, name))) return stored;
  }
  const key = stored?.key ?? newKey();
  const made = { key, cert: await certify(key, [...new Set(names)], now) };
  await writeJson(file, made);
  return made;
}
