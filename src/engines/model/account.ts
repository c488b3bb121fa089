import { failureOf } from '../failure.ts';
import { signedOut, type SignIn, type Upstream } from './sign-in.ts';

/** Each engine renews a token in its last five minutes, so it never finds this too early. */
const REFRESH_MARGIN_MS = 2 * 60_000;
/** A refusal can be the API's mistake, so the same sign-in gets another chance after this long. */
const REFUSAL_MEMORY_MS = 15 * 60_000;
/** A refresh token that was refused is not offered again for this long. */
const LAPSE_MS = 5 * 60_000;

interface Source<Own extends SignIn> {
  /** Such as "Claude Code". */
  title: string;
  howToSignIn: string;
  /** Read anew for each use, because tokens rotate and the owner may sign in at any time. */
  read(provider?: string): Own | Promise<Own>;
  /** Leaves the new token where `read` finds it. */
  renew(): Promise<void>;
}

const expiresWithin = ({ expiresAt = Infinity }: SignIn, time: number) => expiresAt - Date.now() <= time;
const identityOf = (upstream?: Upstream) => JSON.stringify([upstream?.headers, upstream?.key]);

/** A sign-in over time. */
export function openAccount<Own extends SignIn>(source: Source<Own>) {
  const { title, howToSignIn } = source;
  let renewing: Promise<void> | undefined;
  let refusal: { identity: string; until: number } | undefined;
  let lapse: { expiresAt?: number; until: number; error: unknown } | undefined;

  async function renew({ expiresAt }: SignIn): Promise<void> {
    if (lapse && lapse.expiresAt === expiresAt && Date.now() < lapse.until) throw lapse.error;
    await (renewing ??= source.renew().finally(() => (renewing = undefined))).catch((error: unknown) => {
      if (failureOf(error).kind === 'signed-out') lapse = { expiresAt, until: Date.now() + LAPSE_MS, error };
      throw error;
    });
  }

  return {
    /** The sign-in, renewed first if it is about to expire. */
    async current(provider?: string): Promise<Own> {
      let signIn = await source.read(provider);
      if (signIn.canRefresh && expiresWithin(signIn, REFRESH_MARGIN_MS)) {
        await renew(signIn).catch((error: unknown) => {
          if (expiresWithin(signIn, 0)) throw error;
        });
        signIn = await source.read(provider);
      }
      if (!expiresWithin(signIn, 0)) return signIn;
      if (!signIn.canRefresh) throw signedOut(`${title}'s sign-in has expired. ${howToSignIn}`);
      throw new Error(`${title} could not renew its sign-in. Check the network. ${howToSignIn}`);
    },
    refused: () => signedOut(`${title}'s sign-in was refused. ${howToSignIn}`),
    noteAnswer(upstream: Upstream, wasRefused: boolean): void {
      refusal = wasRefused
        ? { identity: identityOf(upstream), until: Date.now() + REFUSAL_MEMORY_MS }
        : undefined;
    },
    wasRefused: ({ upstream }: SignIn): boolean =>
      refusal !== undefined && Date.now() < refusal.until && refusal.identity === identityOf(upstream),
  };
}

export type Account = ReturnType<typeof openAccount<SignIn>>;
