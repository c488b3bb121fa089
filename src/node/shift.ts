import type { Client } from '../client/client.ts';
import type { Advert } from '../protocol/advert.ts';
import { MINUTE, SECOND } from '../protocol/limits.ts';
import { shorten } from '../rules/shorten.ts';
import { coalesce } from '../system/coalesce.ts';
import type { Home } from '../system/home.ts';
import { admit } from './admission.ts';
import type { Computer } from './computer.ts';
import { createForeman, type Foreman } from './foreman.ts';
import { enrol } from './identity.ts';
import { type LinkOptions, openLink } from './link.ts';
import { mask } from './masking.ts';
import type { Settings } from './settings.ts';
import { createSlots } from './slots.ts';
import type { NodeStatus } from './status.ts';
import { pruneTranscripts } from './transcripts.ts';
import type { Workshop } from './work.ts';
import { sizeOf } from './workspaces/disk.ts';
import { createWorkspaces } from './workspaces/workspaces.ts';

const GIB = 1024 ** 3;

interface ShiftOptions {
  home: Home;
  computer: Computer;
  client: Client;
  hub: LinkOptions['hub'];
  keys: Workshop['keys'];
  forges: Workshop['forges'];
  settings(): Settings;
  secrets(): string[];
  log: Workshop['log'];
  onChange(): void;
}

/** The time in which a node is switched on under one identity. */
export function startShift(options: ShiftOptions) {
  const { home, computer, settings, secrets, log, keys, forges } = options;
  const { sandbox, shelf } = computer;
  const workspaces = sandbox && createWorkspaces({ dir: home.node.workspaces, sandbox, secrets });
  const slots = createSlots(
    () => settings().maxTasks,
    () => void foreman?.wake(),
  );
  let channels: NodeStatus['channels'] = [];
  let [surveyed, diskUsage] = ['', 0];

  function unable(): string | null {
    const { diskQuotaGib, budget } = settings();
    const full = `Its workspaces fill its disk quota of ${diskQuotaGib} GiB. Its owner can raise it: muster node set disk-quota`;
    return (
      computer.unable() ??
      computer.ledger.whyOverspent(budget) ??
      (diskUsage >= diskQuotaGib * GIB ? full : null)
    );
  }

  function advert(): Advert {
    const { name, serves, maxTasks, pullRequests, targets } = settings();
    const why = unable();
    return {
      displayName: name,
      serves,
      slots: maxTasks,
      profiles: shelf.profiles().map((profile) => profile.name),
      tools: computer.tools(),
      merges: sandbox !== null && pullRequests === 'merge',
      targets: sandbox
        ? targets.map(({ channel, tag, name: target }) => ({ channel, tag, name: target }))
        : [],
      unable: why && shorten(mask(why, secrets()), 1000),
      folders: Object.fromEntries(
        channels.map((channel) => [
          channel.name,
          Object.fromEntries(channel.projects.map(({ tag, problem }) => [tag, problem])),
        ]),
      ),
    };
  }

  const link = openLink({
    client: options.client,
    hub: options.hub,
    enrol: (signal) => enrol(options.client, home, settings(), signal),
    advert,
    leases: () => foreman?.leases() ?? [],
    onLapse: (silence) =>
      log(
        null,
        `Its registration ran out, since the hub had not heard from it for ${Math.round(silence / SECOND)} s. No work came meanwhile.`,
        'news',
      ),
    onTaken: (task) => log(task, 'Another agent took it.'),
    onChange() {
      void foreman?.wake();
      if (JSON.stringify(link.state.wanted?.channels ?? []) !== surveyed) void refresh();
      options.onChange();
    },
  });

  const measure = coalesce(async () => {
    await computer.trimCaches();
    const sizes = Promise.all([
      workspaces?.diskUsage() ?? 0,
      sizeOf(home.node.sessions),
      sizeOf(home.node.forges),
    ]);
    diskUsage = (await sizes.catch(() => [diskUsage])).reduce((sum, size) => sum + size);
    await link.advertise();
  });

  const foreman: Foreman | null =
    sandbox &&
    workspaces &&
    createForeman({
      home,
      unable,
      shop: {
        link,
        home,
        computer,
        sandbox,
        shelf,
        slots,
        workspaces,
        forges,
        keys,
        settings,
        secrets,
        log,
        agent: () => link.state.identity?.name ?? '',
      },
      onChange(files) {
        if (files) void measure();
        options.onChange();
      },
    });

  /** Looks at every project's folders again, and tells the hub how this computer stands. */
  const refresh = coalesce(async () => {
    const wanted = link.state.wanted?.channels ?? [];
    surveyed = JSON.stringify(wanted);
    const before = channels;
    for (const { name, onRoster } of wanted) {
      if (onRoster !== before.find((each) => each.name === name)?.onRoster)
        log(
          null,
          onRoster ? `On the roster of #${name}.` : `Not on the roster of #${name}: waiting for an admin.`,
        );
    }
    channels = await Promise.all(
      wanted.map(async ({ name, onRoster, projects }) => ({
        name,
        onRoster,
        projects: await Promise.all(
          projects.map(async (project) => {
            const admitted = await admit(home, settings(), name, project);
            const problem = 'refusal' in admitted ? shorten(mask(admitted.refusal, secrets()), 1000) : null;
            const known = before
              .find((each) => each.name === name)
              ?.projects.find(({ tag }) => tag === project.tag);
            if (problem !== null && problem !== known?.problem)
              log(null, `Cannot work on [${project.tag}] in #${name}: ${problem}`, 'error');
            return { tag: project.tag, problem };
          }),
        ),
      })),
    );
    await link.advertise();
    void foreman?.wake();
    options.onChange();
  });

  const prune = () =>
    void pruneTranscripts(home).catch((error: Error) =>
      log(null, `Old sessions cannot be deleted: ${error.message}`),
    );
  const pruning = setInterval(prune, 10 * MINUTE);

  prune();
  void measure();
  return {
    link,
    refresh,
    /** After a change of settings. */
    async review(): Promise<void> {
      slots.review();
      // A lower quota leaves less room for caches.
      if (diskUsage >= settings().diskQuotaGib * GIB) void measure();
      await foreman?.review();
      await link.advertise();
      await refresh();
    },
    channels: () => channels,
    tasks: () => foreman?.tasks() ?? [],
    approvals: () => foreman?.approvals() ?? [],
    unable,
    async close(reason: string): Promise<void> {
      clearInterval(pruning);
      await foreman?.close(reason);
      await link.close();
    },
  };
}

export type Shift = ReturnType<typeof startShift>;
