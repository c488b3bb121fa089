import { acpEngine } from '../engines/acp/acp.ts';
import { claudeEngine } from '../engines/claude/claude.ts';
import type { Detection, Engine, Owner } from '../engines/engine.ts';
import { scriptedEngine } from '../engines/scripted.ts';
import { HOUR, MINUTE, SECOND } from '../protocol/limits.ts';
import type { EngineFailure, EngineState } from '../protocol/session.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { coalesce } from '../system/coalesce.ts';
import type { Home } from '../system/home.ts';
import { derivedId } from '../system/ids.ts';
import { readJson, writeJson } from '../system/json-file.ts';
import type { Keys } from './keys.ts';
import { CLAUDE_PROFILES, type Profile } from './profiles.ts';
import type { Settings } from './settings.ts';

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

export const resetTime = (time: number): string =>
  `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

export interface ShelfOptions {
  home: Home;
  owner: Owner;
  sandbox: Sandbox | null;
  keys: Keys;
}

/** The engines of this computer, and which of them can be used now. */
export function createEngineShelf({ home, owner, sandbox }: ShelfOptions) {
  const withdrawalsFile = home.node.withdrawals;
  let shelf = new Map<string, Shelved>();
  let defaultProfile: string | null = null;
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
    if (!sandbox) return { state: 'no-answer', detail: 'It cannot be tried without a sandbox.' };
    const cell = await sandbox.open({ mounts: [] });
    return engine.detect(cell.spawn).finally(() => cell.close());
  }

  function describe({ engine, detection }: Shelved): Detection & { name: string; usable: boolean } {
    const { name } = engine;
    const withdrawal = withdrawalOf(engine);
    if (!detection) return { name, state: 'no-answer', detail: 'It is being tried.', usable: false };
    if (!withdrawal || detection.state !== 'ready')
      return { name, ...detection, usable: detection.state === 'ready' };
    return withdrawal.kind === 'signed-out'
      ? {
          name,
          state: 'not-signed-in',
          detail: 'Its sign-in was refused. Sign in to it again.',
          usable: false,
        }
      : {
          name,
          state: 'ready',
          detail: `It is at its usage limit until ${resetTime(withdrawal.until)}.`,
          usable: false,
        };
  }

  return {
    /** Keeps what is known of engines whose definition has not changed. */
    stock(settings: Settings): void {
      const makers: [string, () => Engine][] = [['claude', () => claudeEngine(owner)]];
      for (const definition of settings.engines)
        makers.push([JSON.stringify(definition), () => acpEngine(definition, owner)]);
      if (settings.scripted) makers.push(['scripted', () => scriptedEngine(owner)]);
      shelf = new Map(makers.map(([key, make]) => [key, shelf.get(key) ?? { engine: make(), due: 0 }]));
      defaultProfile = settings.defaultProfile;
    },

    /** Detects those that are due. */
    detect: coalesce(async () => {
      const due = [...shelf.values()].filter((each) => each.due <= Date.now());
      await Promise.all(
        due.map(async (each) => {
          each.detection = await detect(each.engine).catch((error: Error): Detection => ({
            state: 'no-answer',
            detail: error.message,
          }));
          each.due = Date.now() + DETECT_AGAIN[each.detection.state];
        }),
      );
    }),

    isDetecting: () => [...shelf.values()].some(({ detection }) => !detection),
    engines: () => [...shelf.values()].map(describe),
    secrets: () => [...shelf.values()].flatMap(({ engine }) => engine.secrets?.() ?? []),

    /** Those that can be used now, the default first. */
    profiles(): Profile[] {
      const all = [...shelf]
        .filter(([, each]) => describe(each).usable)
        .flatMap(([key, { engine }]) =>
          (key === 'claude' ? CLAUDE_PROFILES : [{ name: engine.name }]).map((profile) => ({
            ...profile,
            engine,
          })),
        );
      return all.sort((a, b) => Number(b.name === defaultProfile) - Number(a.name === defaultProfile));
    },

    /** Takes an engine off the shelf until its limit resets or its owner signs in. Gives the time. */
    async withdraw(engine: Engine, kind: Withdrawal['kind'], { resetsAt }: EngineFailure): Promise<number> {
      const until =
        kind === 'usage-limit' && resetsAt && resetsAt > Date.now() ? resetsAt : Date.now() + HOUR;
      withdrawals.set(engine.name, { kind, until, signIn: signInOf(engine) });
      await writeJson(withdrawalsFile, Object.fromEntries(withdrawals));
      return until;
    },
  };
}

export type EngineShelf = ReturnType<typeof createEngineShelf>;
