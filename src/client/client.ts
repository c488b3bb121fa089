import type { z } from 'zod';
import type { DownloadQuery, Input, Output, UploadQuery } from '../protocol/api.ts';
import type { Attachment } from '../protocol/attachment.ts';
import {
  ACT_AS_HEADER,
  DOWNLOAD_PATH,
  POSITION_HEADER,
  type RouteName,
  ROUTES,
  UPLOAD_PATH,
} from '../protocol/routes.ts';

/** The hub said no. The message names the cause. */
export class HubRefusal extends Error {
  override name = 'HubRefusal';
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export class HubUnreachable extends Error {
  override name = 'HubUnreachable';
}

interface HubAccess {
  /** Such as `http://127.0.0.1:4600`. */
  url: string;
  token?: string;
  /** The person in whose name a token of the scope `act-as` calls. */
  actAs?: string;
  fetch?: typeof fetch;
}

export interface Client {
  call<Name extends RouteName>(name: Name, input: Input<Name>, signal?: AbortSignal): Promise<Output<Name>>;
  /** A request below `/api` whose answer was in 2xx. */
  request(method: string, path: string, fields: object, signal?: AbortSignal): Promise<Response>;
  upload(
    where: z.input<typeof UploadQuery>,
    file: NonNullable<RequestInit['body']>,
    signal?: AbortSignal,
  ): Promise<Attachment>;
  download(which: z.input<typeof DownloadQuery>, signal?: AbortSignal): Promise<ArrayBuffer>;
}

export function createClient({
  url,
  token,
  actAs,
  fetch: send = (...args) => fetch(...args),
}: HubAccess): Client {
  // Sent with every request, so that a second hub never answers from before this client's last write.
  let position = 0;

  const request = async (
    method: string,
    path: string,
    fields: object,
    signal?: AbortSignal,
    file?: RequestInit['body'],
  ) => {
    const rest = new Map(Object.entries(fields).filter(([, value]) => value !== undefined));
    const filled = path.replace(/\{(\w+)\}/g, (_, name: string) => {
      const value = String(rest.get(name));
      rest.delete(name);
      return encodeURIComponent(value);
    });
    const hasBody = method !== 'GET' && method !== 'DELETE' && file === undefined;
    const query = hasBody || rest.size === 0 ? '' : `?${new URLSearchParams([...rest]).toString()}`;
    const response = await send(`${url}/api${filled}${query}`, {
      method,
      signal,
      body: hasBody ? JSON.stringify(Object.fromEntries(rest)) : file,
      headers: {
        'content-type': file === undefined ? 'application/json' : 'application/octet-stream',
        [POSITION_HEADER]: String(position),
        ...(token && { authorization: `Bearer ${token}` }),
        ...(actAs && { [ACT_AS_HEADER]: actAs }),
      },
    }).catch((cause: unknown) => {
      signal?.throwIfAborted();
      if (cause instanceof HubUnreachable) throw cause;
      throw new HubUnreachable(`The hub at ${url} does not answer. Is \`muster up\` running?`, { cause });
    });
    position = Math.max(position, Number(response.headers.get(POSITION_HEADER)));
    if (response.ok) return response;
    const problem = (await response.json().catch(() => null)) as { error?: string } | null;
    throw new HubRefusal(response.status, problem?.error ?? `${url} answered ${response.status}.`);
  };

  return {
    request,
    upload: async (where, file, signal) =>
      (await (await request('POST', UPLOAD_PATH, where, signal, file)).json()) as Attachment,
    download: async (which, signal) => (await request('GET', DOWNLOAD_PATH, which, signal)).arrayBuffer(),
    async call(name, input, signal) {
      const [method, path] = ROUTES[name];
      const response = await request(method, path, input, signal);
      return (await response.json()) as Output<typeof name>;
    },
  };
}
