import { ForgeError } from './forge.ts';
import { LOG_BYTES } from './text.ts';

export interface Answer {
  status: number;
  headers: Headers;
  text: string;
}

interface Question extends Pick<RequestInit, 'method' | 'body'> {
  headers?: Record<string, string>;
  /** Keeps only the end of the answer, however long it is. */
  tail?: boolean;
  timeoutMs?: number;
}

const MOST_MIB = 16;

/** When to try again after a failure that names no time. */
export const soon = (): number => Date.now() + 15_000;

/** No answer came. `code` is the system's word for why. */
export class Unreachable extends ForgeError {
  readonly code: string;

  constructor(host: string, cause: unknown) {
    const { name, cause: inner } = cause as Error;
    const code = (inner as NodeJS.ErrnoException | undefined)?.code ?? name;
    super(`${host} cannot be reached (${code}). Muster will try again.`, soon(), { cause });
    this.code = code;
  }
}

/** Whether nobody on the way can read what is sent there. */
export function isPrivate(url: string): boolean {
  const { protocol, hostname } = new URL(url);
  return protocol === 'https:' || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** One request, which is neither repeated nor redirected. */
export async function ask(url: string, question: Question = {}): Promise<Answer> {
  const { tail, timeoutMs = 60_000, headers, ...request } = question;
  const { host } = new URL(url);
  try {
    const response = await fetch(url, {
      ...request,
      headers: { 'user-agent': 'muster', ...headers },
      redirect: 'manual',
      signal: AbortSignal.timeout(timeoutMs),
    });
    let chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      chunks.push(chunk);
      if (tail) chunks = [Buffer.concat(chunks).subarray(-4 * LOG_BYTES)];
      else if ((size += chunk.length) > MOST_MIB * 2 ** 20) {
        throw new ForgeError(`${host} sent more than ${MOST_MIB} MiB, which Muster does not read.`, null);
      }
    }
    return { status: response.status, headers: response.headers, text: Buffer.concat(chunks).toString() };
  } catch (error) {
    throw error instanceof ForgeError ? error : new Unreachable(host, error);
  }
}

/** Undefined for anything but JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
