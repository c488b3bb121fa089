import type { PageProblem } from '../../protocol/node-page.ts';
import { FieldProblems } from '../forms/use-form.ts';

const TOKEN = 'muster.node-token';

export class SignedOut extends Error {
  override name = 'SignedOut';
}

/** Asks the node that served this page. With a body, it is a POST. */
export async function call<Answer>(path: string, body?: object, signal?: AbortSignal): Promise<Answer> {
  const response = await fetch(`/api${path}`, {
    method: body ? 'POST' : 'GET',
    body: body && JSON.stringify(body),
    headers: { authorization: `Bearer ${localStorage.getItem(TOKEN)}`, 'content-type': 'application/json' },
    signal,
  }).catch((cause: unknown) => {
    throw new Error('The node does not answer. `muster node start` starts it, and prints a new link.', {
      cause,
    });
  });
  if (response.ok) return (await response.json()) as Answer;
  const { error, fields = {} } = (await response.json()) as PageProblem;
  throw response.status === 401 ? new SignedOut(error) : new FieldProblems(error, fields);
}

/** Trades the link that opened this page for a token. Gives the reason if that is refused. */
export async function arrive(): Promise<string | null> {
  const secret = location.hash.slice(1);
  if (!secret) return null;
  history.replaceState(null, '', location.pathname);
  try {
    localStorage.setItem(TOKEN, (await call<{ token: string }>('/sign-in', { secret })).token);
    return null;
  } catch (error) {
    return (error as Error).message;
  }
}
