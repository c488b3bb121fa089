import { rmSync, watch } from 'node:fs';
import path from 'node:path';
import type { Client } from '../client/client.ts';
import { SECOND } from '../protocol/limits.ts';
import { DUPLICATE_WARNING } from '../protocol/node-page.ts';
import { createBell } from '../system/bell.ts';
import { coalesce } from '../system/coalesce.ts';
import type { Home } from '../system/home.ts';
import { writeJson } from '../system/json-file.ts';
import { takeLock } from '../system/lock.ts';
import { readSignIn, type SignIn } from '../system/sign-in.ts';
import { type ActivityEntry, logActivity } from './activity-log.ts';
import { type ComputerOptions, openComputer } from './computer.ts';
import { createDesktop, type Urgency } from './desktop.ts';
import { createForges } from './forge-access.ts';
import { driverIdOf } from './identity.ts';
import { mask } from './masking.ts';
import { readSettings } from './settings.ts';
import { type Shift, startShift } from './shift.ts';
import type { NodeStatus } from './status.ts';

const UPKEEP_INTERVAL = 5 * SECOND;

export interface NodeOptions extends Pick<ComputerOptions, 'owner'> {
  connect(signIn: SignIn, token: string): Client;
  /** Each line of the activity log, and progress while the node starts. */
  onLine(line: string, task: string | null): void;
}

/**
 * Prepares this computer: its lock, its sandbox and its engines. It goes on shift once `begin` is called, so
 * that all of that can happen while a hub beside it starts.
 */
export async function openNode(home: Home, options: NodeOptions) {
  let settings = readSettings(home);
  // A command that is only asking whether a node runs holds the lock for a moment.
  const lock = await takeLock(home.node.lock, 300);
  if (!lock) throw new Error(`A node is already running for ${home.root}.`);
  for (const stale of [home.node.status, home.node.page]) rmSync(stale, { recursive: true, force: true });
  const computer = await openComputer(home, settings, {
    scratchDir: home.node.scratch,
    owner: options.owner,
    onProgress: (line) => options.onLine(line, null),
    onEngineLost: (name, { state, detail = state }) =>
      log(null, `${name} is no longer offered. ${detail}`, state === 'not-signed-in' ? 'error' : 'news'),
  });
  const detected = computer.detect();
  const { keys } = computer;
  const forges = createForges({ dir: home.node.forges, token: keys.get });
  const changed = createBell();
  const stopping = new AbortController();
  let signIn: SignIn | undefined;
  let shift: { identity: string; on: Shift } | undefined;
  let [applied, invalid] = [-1, null as string | null];
  /** What the log has said of this outage. Its cause can change, such as to a hub with another key. */
  const troubles = new Set<string>();
  const readers = new Set<(entry: ActivityEntry) => void>();
  let duplicated = false;

  const secrets = () => [
    ...computer.secrets(),
    ...computer.shelf.secrets(),
    ...keys.known(),
    ...forges.secrets(),
    ...[signIn?.node, signIn?.person].flatMap((device) => device?.token ?? []),
  ];

  const notify = createDesktop(
    () => settings.notifications,
    (why) => log(null, `Desktop notifications cannot be shown: ${why}`),
  );

  function log(task: string | null, text: string, urgency?: Urgency): void {
    const masked = mask(text, secrets());
    if (urgency) notify(urgency, masked);
    options.onLine(masked, task);
    const entry = { at: new Date().toISOString(), task, text: masked };
    for (const reader of readers) reader(entry);
    changed.ring();
    try {
      logActivity(home, entry);
    } catch (error) {
      options.onLine(`The activity log cannot be written: ${(error as Error).message}`, null);
    }
  }

  function status(): NodeStatus {
    const link = shift?.on.link.state;
    const { warnings, ...survey } = computer.survey(settings);
    const overQuota = computer.unable() === null ? shift?.on.unable() : null;
    return {
      at: Date.now(),
      settingsRevision: applied,
      connected: link !== undefined && link.standing !== 'unknown' && link.trouble === null,
      trouble: link?.trouble ?? null,
      agent: link?.identity?.agent ?? null,
      name: link?.identity?.name ?? null,
      ...survey,
      channels: shift?.on.channels() ?? [],
      tasks: shift?.on.tasks() ?? [],
      approvals: shift?.on.approvals() ?? [],
      warnings: [link?.duplicated && DUPLICATE_WARNING, invalid, overQuota, ...warnings].filter(
        (each) => typeof each === 'string',
      ),
    };
  }

  const writeStatus = coalesce(() => writeJson(home.node.status, status(), { fsync: false }).catch(() => {}));

  function onChange(): void {
    const now = shift?.on.link.state.trouble ?? null;
    if (now !== null && !troubles.has(now)) log(null, `Not connected: ${now}`, 'news');
    if (now === null && troubles.size > 0) log(null, 'Connected again.');
    if (now === null) troubles.clear();
    else troubles.add(now);
    if (duplicated !== (duplicated = shift?.on.link.state.duplicated ?? false) && duplicated)
      log(null, DUPLICATE_WARNING, 'error');
    changed.ring();
  }

  /** Settles when the hub has been heard or has proved out of reach. */
  async function registered(): Promise<void> {
    const waits = (link = shift?.on.link.state) => link?.standing === 'unknown' && link.trouble === null;
    while (waits() && !stopping.signal.aborted) await changed.next();
  }

  const apply = coalesce(async () => {
    if (stopping.signal.aborted) return;
    try {
      [settings, signIn, invalid] = [readSettings(home), readSignIn(home), null];
    } catch (error) {
      invalid = `The last valid settings still hold. ${(error as Error).message}`;
    }
    const { revision } = settings;
    const token = settings.enabled ? signIn?.node?.token : undefined;
    const identity = JSON.stringify([signIn?.url, signIn?.pin, token, driverIdOf(home, settings)]);
    if (shift && shift.identity !== identity) {
      log(null, settings.enabled ? 'Its identity was changed.' : 'Switched off.');
      await shift.on.close(settings.enabled ? 'Its identity was changed.' : 'Its owner switched it off.');
      shift = undefined;
    }
    computer.stock(settings);
    if (!shift && signIn && token !== undefined) {
      const client = options.connect(signIn, token);
      const hub = { url: signIn.url, pin: signIn.pin, token };
      shift = {
        identity,
        on: startShift({
          home,
          computer,
          client,
          hub,
          keys,
          forges,
          settings: () => settings,
          secrets,
          log,
          onChange,
        }),
      };
    }
    await Promise.all([registered().then(() => shift?.on.review()), computer.detect(), keys.load()]);
    await shift?.on.refresh();
    applied = revision;
    await writeStatus();
    changed.ring();
  });

  async function untilStarted(): Promise<void> {
    const starting = () => (shift ? shift.on.link.state.standing === 'unknown' : applied < 0);
    while (starting() && !stopping.signal.aborted) await changed.next();
  }

  const inBackground = (work: Promise<unknown>) =>
    void work.catch((error: Error) => log(null, error.message));
  const cleanups: (() => void)[] = [];

  return {
    status,
    /** Those that it runs by. */
    settings: () => settings,
    computer,
    /** Settles when anything of it may have changed. */
    nextChange: changed.next,
    onActivity: (reader: (entry: ActivityEntry) => void): void => void readers.add(reader),
    /** Settles once the first detection of engines is done. */
    detected,
    /** Settles once the node runs by the settings that are on disk now. */
    apply,

    /** Settles once the hub has this node, or it is switched off. It keeps trying until then. */
    async begin(): Promise<void> {
      const files = new Set([path.basename(home.node.settings), path.basename(home.signIn)]);
      for (const dir of [home.root, path.dirname(home.node.settings)]) {
        const watcher = watch(dir, (_, name) => {
          if (files.has(String(name))) inBackground(apply());
          if (name === path.basename(home.node.statusWanted)) void writeStatus();
        });
        cleanups.push(() => watcher.close());
      }
      const upkeep = setInterval(
        () => inBackground(computer.detect().then(() => shift?.on.refresh())),
        UPKEEP_INTERVAL,
      );
      cleanups.push(() => clearInterval(upkeep));
      await Promise.race([apply(), untilStarted()]);
      await untilStarted();
    },

    async stop(): Promise<void> {
      stopping.abort();
      changed.ring();
      for (const cleanup of cleanups) cleanup();
      await shift?.on.close('Its node was stopped.');
      await computer.close();
      lock.release();
    },
  };
}

export type Node = Awaited<ReturnType<typeof openNode>>;
