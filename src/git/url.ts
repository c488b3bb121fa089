import path from 'node:path';

const WITH_SCHEME = /^[a-z][a-z\d+.-]*:\/\/(?:[^/]*@)?(\[[^\]]*\]|[^/:]*)(?::\d*)?(\/.*)?$/i;
const SCP_LIKE = /^(?:[^/@]*@)?([^/:]+):(.*)$/;

/** The host and path of a remote. The host is empty for a folder of this computer. */
export function parseRemote(url: string): { host: string; path: string } {
  const match = WITH_SCHEME.exec(url.trim()) ?? SCP_LIKE.exec(url.trim());
  return { host: match?.[1]?.toLowerCase() ?? '', path: match ? (match[2] ?? '') : url.trim() };
}

/** The same text for every spelling of one repository: https or ssh, with or without `.git`. */
export function repositoryId(url: string): string {
  const remote = parseRemote(url);
  const name = path.posix.join('/', remote.path).replace(/\/*(\.git)?\/*$/i, '');
  return remote.host ? `${remote.host}${name.toLowerCase()}` : name;
}

export const repositoryName = (url: string): string => path.posix.basename(repositoryId(url));

/** Takes passwords and tokens out of every URL in the text. An ssh login is part of the address. */
export function withoutCredentials(text: string): string {
  return text
    .replaceAll(/\b((?:https?|ftps?):\/\/)[^/\s]*@/gi, '$1')
    .replaceAll(/(:\/\/[^/\s:@]*):[^/\s]*@/g, '$1@');
}

/** A remote's URL, where git allows a path that is relative to the checkout. */
export function absoluteUrl(url: string, root: string): string {
  return url.includes(':') || url.startsWith('~') ? url : path.resolve(root, url);
}
