import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync, unwatchFile, watchFile } from 'node:fs';
import { isIP } from 'node:net';

const WATCH_INTERVAL = 1000;

/** Both as PEM, or both as the paths of such files. */
export interface Credentials {
  cert: string;
  key: string;
}

export const covers = (certificate: X509Certificate, name: string): boolean =>
  (isIP(name) ? certificate.checkIP(name) : certificate.checkHost(name)) !== undefined;

export const namesIn = ({ subjectAltName = '' }: X509Certificate): string[] =>
  subjectAltName.split(', ').flatMap((entry) => /^(?:DNS|IP Address):(.*)/.exec(entry)?.[1] ?? []);

function read<Parsed>(file: string, what: string, parse: (text: string) => Parsed): [string, Parsed] {
  try {
    const text = readFileSync(file, 'utf8');
    return [text, parse(text)];
  } catch (cause) {
    const why = (cause as NodeJS.ErrnoException).syscall ? `: ${(cause as Error).message}` : '.';
    throw new Error(`${file} cannot be read as ${what}${why}`, { cause });
  }
}

/** Reads a supplied certificate, and refuses one that every client would. */
export function readSupplied(files: Credentials, name?: string): Credentials {
  const [cert, certificate] = read(files.cert, 'a PEM certificate', (text) => new X509Certificate(text));
  const [key, privateKey] = read(files.key, 'a PEM private key without a passphrase', createPrivateKey);
  const { validFrom, validTo } = certificate;
  if (!certificate.checkPrivateKey(privateKey))
    throw new Error(
      `${files.key} is not the key of ${files.cert}. In a chain, the hub's own certificate comes first.`,
    );
  if (Date.parse(validTo) < Date.now()) throw new Error(`${files.cert} expired on ${validTo}. Renew it.`);
  if (Date.parse(validFrom) > Date.now())
    throw new Error(`${files.cert} is not valid before ${validFrom}. Check this computer's clock.`);
  if (name !== undefined && !covers(certificate, name))
    throw new Error(
      `${files.cert} is for ${namesIn(certificate).join(', ') || 'no name'}, and not for ${name}. Give a name that it is for with --url.`,
    );
  return { cert, key };
}

/** Calls `onChange` when either file is replaced, also behind a link. Gives the way to stop. */
export function watchSupplied({ cert, key }: Credentials, onChange: () => void): () => void {
  for (const file of [cert, key]) watchFile(file, { interval: WATCH_INTERVAL, persistent: false }, onChange);
  return () => [cert, key].forEach((file) => unwatchFile(file, onChange));
}
