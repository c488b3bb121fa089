import { createPrivateKey, createPublicKey, generateKeyPairSync, subtle, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { DAY } from '../protocol/limits.ts';
import { covers, type Credentials } from './certificate.ts';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

interface CertificateOrder {
  /** A cluster's server also dials its peers. */
  use: 'hub' | 'server' | 'authority';
  title: string;
  key: string;
  names: string[];
  now: number;
  life: number;
  /** Without one it signs itself. */
  issuer?: Credentials;
}

export const newKey = (): string =>
  String(
    generateKeyPairSync('ec', { namedCurve: ALGORITHM.namedCurve }).privateKey.export({
      type: 'pkcs8',
      format: 'pem',
    }),
  );

export function stillServes(cert: string, names: string[], until: number): boolean {
  const certificate = new X509Certificate(cert);
  return Date.parse(certificate.validTo) > until && names.every((name) => covers(certificate, name));
}

/** Gives the certificate as PEM. */
export async function certify({
  use,
  title,
  key,
  names,
  now,
  life,
  issuer,
}: CertificateOrder): Promise<string> {
  // The library needs this to have run before it loads.
  await import('reflect-metadata');
  const x509 = await import('@peculiar/x509');
  const pkcs8 = createPrivateKey(issuer?.key ?? key).export({ type: 'pkcs8', format: 'der' });
  const spki = createPublicKey(key).export({ type: 'spki', format: 'der' });
  const { serverAuth, clientAuth } = x509.ExtendedKeyUsage;
  const certificate = await x509.X509CertificateGenerator.create({
    subject: `CN=${title}`,
    issuer: issuer ? new x509.X509Certificate(issuer.cert).subjectName : `CN=${title}`,
    notBefore: new Date(now - DAY),
    notAfter: new Date(now + life),
    signingAlgorithm: ALGORITHM,
    signingKey: await subtle.importKey('pkcs8', pkcs8, ALGORITHM, false, ['sign']),
    publicKey: await subtle.importKey('spki', spki, ALGORITHM, true, ['verify']),
    extensions:
      use === 'authority'
        ? [
            new x509.BasicConstraintsExtension(true, 0, true),
            new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
          ]
        : [
            new x509.BasicConstraintsExtension(false, undefined, true),
            new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
            new x509.ExtendedKeyUsageExtension(use === 'server' ? [serverAuth, clientAuth] : [serverAuth]),
            new x509.SubjectAlternativeNameExtension(
              [...new Set(names)].map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value })),
            ),
          ],
  });
  return certificate.toString('pem');
}
