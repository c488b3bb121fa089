import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Home } from '../../system/home.ts';
import { noteAddress } from './access.ts';

/** Another name is a site that has pointed itself at this computer. The port may differ, behind a tunnel. */
const OWN_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;

/**
 * Listens for the settings page, which `load` is asked for only at the first visit. The port is a new one
 * each time, so that no other program can have used the page's origin on purpose.
 */
export async function openDoor(home: Home, load: () => Promise<RequestListener>) {
  let page: Promise<RequestListener> | undefined;
  const server = createServer((request, response) => {
    const refuse = (status: number, why: string) =>
      response.writeHead(status, { 'content-type': 'text/plain' }).end(`${why}\n`);
    if (!OWN_HOST.test(request.headers.host ?? ''))
      return void refuse(403, 'This page answers only as 127.0.0.1 or localhost.');
    (page ??= load()).then(
      (answer) => answer(request, response),
      (error: Error) => refuse(500, `The page cannot be loaded (${error.message}). Restart the node.`),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  await noteAddress(home, `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  return { close: () => server.close().closeAllConnections() };
}
