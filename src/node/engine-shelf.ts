import type { Detection, Engine, Owner } from '../engines/engine.ts';
import { HOUR, MINUTE, SECOND } from '../protocol/limits.ts';
import type { EngineFailure, EngineState } from '../protocol/session.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { coalesce } from '../system/coalesce.ts';
import type { Home } from '../system/home.ts';
import { derivedId } from '../system/ids.ts';
import { readJson, writeJson } from '../system/json-file.ts';
import type { EngineSettings } from './engine-settings.ts';
import { engineNameOf, ordersFor } from './engine-stock.ts';
import type { Keys } from './keys.ts';
import { type ListedProfile, listProfiles, type Profile } from './profiles.ts';

/** Detection starts a process, unless the program is not there at all. */
const DETECT_AGAIN: Record<EngineState, number> = {
  'not-installed': 5 * SECOND,
  'not-signed-in': 30 * SECOND,
  'no-answer': MINUTE,
  ready: 10 * MINUTE,
};

interface Withdrawal {
  kind: 'usage-limit' | 'signed-out';
  until: number;
  /** A digest of the sign-in that failed. A new sign-in ends an expired one's withdrawal. */
  signIn: string;
}

interface Shelved {
  engine: Engine;
  detection?: Detection;
  due: number;
}

/** As the end of a sentence about the engine. */
export const obstacleOf = ({ kind, until }: Pick<Withdrawal, 'kind' | 'until'>): string =>
  kind === 'usage-limit'
    ? `is at its usage limit until ${new Date(until).toISOString().slice(0, 16).replace('T', ' ')} UTC`
    : 'needs its owner to sign in again';

export interface ShelfOptions {
  home: Home;
  owner: Owner;
  sandbox: Sandbox | null;
  keys: Keys;
  /** Detection has found that an engine which was ready no longer is. */
  onLost?: (engine: string, detection: Detection) => void;
}

/** The engines of this computer, and which of them can be used now. */
export function createEngineShelf({ home, owner, sandbox, keys, onLost }: ShelfOptions) {
  const withdrawalsFile = home.node.withdrawals;
  let shelf = new Map<string, Shelved>();
  let listed: ListedProfile[] = [];
  let known = { secrets: [] as string[], until: 0 };
  const withdrawals = new Map(
    Object.entries((readJson(withdrawalsFile) ?? {}) as Record<string, Withdrawal>),
  );
  const signInOf = (engine: Engine) => derivedId(12, ...(engine.secrets?.() ?? []));

  function withdrawalOf(engine: Engine): Withdrawal | undefined {
    const found = withdrawals.get(engine.name);
    if (!found || found.until <= Date.now()) return undefined;
    return found.kind === 'signed-out' && found.signIn !== signInOf(engine) ? undefined : found;
  }

  async function detect(engine: Engine): Promise<Detection> {
    const absent = engine.absence?.();
    if (absent) return absent;
    if (!sandbox) return { state: 'no-answer', detail: 'It cannot be tried without a sandbox.' };
    const cell = await sandbox.open({ mounts: [] });
    return engine.detect(cell).finally(() => cell.close());
  }

  function describe({ engine, detection }: Shelved): Detection & { name: string; usable: boolean } {
    const { name, howToSignIn = 'Sign in to it again.' } = engine;
    const withdrawal = withdrawalOf(engine);
    if (!detection) return { name, state: 'no-answer', detail: 'It is being tried.', usable: false };
    if (detection.state !== 'ready') return { name, ...detection, usable: false };
    if (withdrawal?.kind === 'signed-out')
      return {
        name,
        state: 'not-signed-in',
        detail: `Its sign-in was refused. ${howToSignIn}`,
        usable: false,
      };
    if (withdrawal) return { name, state: 'ready', detail: `It ${obstacleOf(withdrawal)}.`, usable: false };
    if (listed.some((profile) => profile.on && engineNameOf(profile) === name))
      return { name, ...detection, usable: true };
    return { name, state: 'ready', detail: 'Its profiles are switched off.', usable: false };
  }

  return {
    /** Keeps what is known of engines whose definition has not changed. */
    stock(settings: EngineSettings): void {
      const stocked = ordersFor(settings, owner, keys).map(({ definition, hasKey, make }) => {
        const each = shelf.get(definition) ?? { engine: make(), due: 0 };
        // Setting a key counts as a change of settings.
        if (hasKey) each.due = 0;
        return [definition, each] as const;
      });
      shelf = new Map(stocked);
      listed = listProfiles(settings);
    },

    /** Detects those that are due. */
    detect: coalesce(async () => {
      const due = [...shelf.values()].filter((each) => each.due <= Date.now());
      await Promise.all(
        due.map(async (each) => {
          const wasReady = each.detection?.state === 'ready';
          each.due = Infinity;
          each.detection = await detect(each.engine).catch((error: Error): Detection => ({
            state: 'no-answer',
            detail: error.message,
          }));
          if (wasReady && each.detection.state !== 'ready') onLost?.(each.engine.name, each.detection);
          // It may have become due again meanwhile.
          each.due = Math.min(each.due, Date.now() + DETECT_AGAIN[each.detection.state]);
        }),
      );
    }),

    isDetecting: () => [...shelf.values()].some(({ detection }) => !detection),
    /** Those that are installed come first, since what is said of them may be cut short. */
    engines: () =>
      [...shelf.values()]
        .map(describe)
        .sort((a, b) => Number(a.state === 'not-installed') - Number(b.state === 'not-installed')),
    secrets(): string[] {
      // Each piece of live output asks, and the answer takes a dozen files to give.
      if (performance.now() >= known.until) {
        const secrets = [...shelf.values()].flatMap(({ engine }) => engine.secrets?.() ?? []);
        known = { secrets, until: performance.now() + SECOND };
      }
      return known.secrets;
    },

    /** Those that can be used now, the default first. With `withdrawn`, also those that have an obstacle. */
    profiles({ withdrawn = false } = {}): Profile[] {
      return listed.flatMap((profile) => {
        const { name, model, effort, on } = profile;
        const found = [...shelf.values()].find(({ engine }) => engine.name === engineNameOf(profile));
        if (!found || !on) return [];
        const { engine, detection } = found;
        const withdrawal = withdrawalOf(engine);
        if (withdrawal) return withdrawn ? { name, engine, obstacle: obstacleOf(withdrawal) } : [];
        return detection?.state === 'ready' ? { name, engine, model, effort } : [];
      });
    },

    /** Takes an engine off the shelf until its limit resets or its owner signs in. Gives the time. */
    async withdraw(engine: Engine, kind: Withdrawal['kind'], { resetsAt }: EngineFailure): Promise<number> {
      const reset = (kind === 'usage-limit' && resetsAt) || Date.now() + HOUR;
      const until = reset > Date.now() ? reset : Date.now() + MINUTE;
      withdrawals.set(engine.name, { kind, until, signIn: signInOf(engine) });
      await writeJson(withdrawalsFile, Object.fromEntries(withdrawals));
      return until;
    },
  };
}

export type EngineShelf = ReturnType<typeof createEngineShelf>;
