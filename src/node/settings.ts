import { hostname } from 'node:os';
import { z } from 'zod';
import { Budget } from '../protocol/budget.ts';
import { ChannelName, ProjectTag, TargetName, TaskId } from '../protocol/ids.ts';
import { DisplayName } from '../protocol/prose.ts';
import type { Home } from '../system/home.ts';
import { readJson, writeJson } from '../system/json-file.ts';
import { takeLock } from '../system/lock.ts';
import { EngineSettings } from './engine-settings.ts';
import { ReachSettings } from './reach-settings.ts';

export const SecretName = z
  .string()
  .trim()
  .regex(/^[A-Za-z_]\w{0,99}$/, "A secret has a variable's name, such as DEPLOY_TOKEN.");

/** An environment that this computer may deploy one project to. */
export const Target = z.strictObject({
  channel: ChannelName,
  tag: ProjectTag,
  name: TargetName,
  command: z.array(z.string()).min(1),
  secrets: z.array(SecretName),
  /** As it was bound: the remote's URL without credentials or, with no remote, the checkout's path. */
  repository: z.string().min(1),
  branch: z.string().min(1),
  /** The owner's checkout of it, whose configuration says how to reach the remote. */
  checkout: z.string().optional(),
});
export type Target = z.infer<typeof Target>;

/** All that the owner decides about this computer. */
export const Settings = z.strictObject({
  format: z.literal(1, 'These settings were written by a newer Muster. Upgrade it.').default(1),
  /** Counts changes, so that a command can see that the running node has taken its own. */
  revision: z.int().default(0),
  enabled: z.boolean().default(true),
  name: DisplayName.default(() => hostname().split('.')[0] || 'computer'),
  /** Null derives it from the machine and the home's path, so a copy of the home is another agent. */
  driverId: z.string().trim().min(1).max(200).nullable().default(null),
  maxTasks: z.int().min(1).max(100).default(2),
  /** For a day in UTC. */
  budget: Budget.nullable().default(null),
  diskQuotaGib: z.number().positive().default(20),
  /** An engine that says nothing for this long, with no command running, counts as crashed. */
  silenceMinutes: z.number().positive().max(10_000).default(10),
  /** So does one that runs for this long in all. */
  sessionHours: z.number().positive().max(500).default(4),
  /** Sends running sessions' changes to the hub, for a successor to start from. */
  checkpoints: z.boolean().default(true),
  serves: z.array(ChannelName).default([]),
  ...EngineSettings.shape,
  ...ReachSettings.shape,
  targets: z.array(Target).default([]),
  /** Whose new tasks wait for the owner's yes. */
  ask: z.enum(['off', 'others', 'on']).default('off'),
  /** The owner's last answers, oldest first. */
  answers: z.array(z.strictObject({ task: TaskId, yes: z.boolean() })).default([]),
  followUps: z.enum(['open', 'write', 'never']).default('write'),
  notifications: z.enum(['off', 'errors', 'all']).default('errors'),
  /** What this agent does with a pull request that it watches, once that is green. */
  pullRequests: z.enum(['merge', 'review', 'watch']).default('review'),
});
export type Settings = z.infer<typeof Settings>;

function check(value: unknown, where: string): Settings {
  const parsed = Settings.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new Error(`${where}\n${z.prettifyError(parsed.error)}`);
}

export const readSettings = (home: Home): Settings =>
  check(readJson(home.node.settings) ?? {}, `${home.node.settings} is not valid:`);

/** A running node sees the change at once. Concurrent changes all take effect. */
export async function changeSettings(
  home: Home,
  change: (settings: Settings) => Partial<Settings>,
): Promise<Settings> {
  const lock = await takeLock(`${home.node.settings}.lock`, 10_000);
  if (!lock) throw new Error("Another command is changing this computer's settings. Try again.");
  try {
    const before = readSettings(home);
    const after = check(
      { ...before, ...change(before), revision: before.revision + 1 },
      'Nothing was changed:',
    );
    await writeJson(home.node.settings, after);
    return after;
  } finally {
    lock.release();
  }
}
