import type { Client } from '../../client/client.ts';
import { agentAddress, channelAddress, partAddress, taskAddress } from '../../protocol/ids.ts';
import { openBrowser } from '../browser.ts';
import type { Answer, Context } from '../command.ts';
import { hubOf } from '../hub.ts';
import { tell } from '../terminal.ts';

/** A task's id, a part's, or that of the message or card that goes with one. */
const PART = /^[tmc]([a-z0-9]{14})(-[swcd]\d+)?(-\d+)?$/;

/** The address of the actor that a person means. */
async function actorFor(hub: Client, channels: string[], typed: string | undefined): Promise<string> {
  if (typed === undefined) {
    const [newest] = (await hub.call('tasks', { limit: 1 })).tasks;
    if (newest) return taskAddress(newest.id);
    if (channels[0]) return channelAddress(channels[0]);
    throw new Error('You are in no channel yet, so there is nothing to inspect.');
  }
  const name = typed.trim().toLowerCase();
  if (/^[a-z]+\.[\w-]+$/.test(name)) return name;
  const channel = name.replace(/^#/, '');
  if (channels.includes(channel)) return channelAddress(channel);

  const rosters = await Promise.all(channels.map((each) => hub.call('channel', { channel: each })));
  const meant = rosters
    .flatMap(({ roster, offers }) => [...roster, ...offers])
    .filter((agent) => [agent.agent, agent.name, agent.account].includes(name.replace(/^@/, '')));
  const names = [...new Set(meant.map((agent) => agent.name))];
  if (names.length > 1) throw new Error(`Say which: ${names.join(', ')}.`);
  if (meant[0]) return agentAddress(meant[0].agent);

  const [, id, suffix = ''] = PART.exec(name) ?? [];
  if (id) return partAddress(`t${id}${suffix}`);
  throw new Error(
    `"${typed}" is no task, channel or agent of yours. \`muster task list\` and \`muster roster list CHANNEL\` show them.`,
  );
}

export async function inspect(
  { home, json }: Context,
  typed: string | undefined,
  options: { stately?: boolean; statelyUrl?: string; open: boolean },
): Promise<Answer | void> {
  const hub = hubOf(home);
  const { account, channels } = await hub.call('me', {});
  const actor = await actorFor(
    hub,
    channels.map(({ name }) => name),
    typed,
  );
  // A refusal is better read here than in a browser.
  await hub.call('steps', { actor, limit: 1 });
  const open = options.open && !json && process.stdout.isTTY;
  if (options.stately || options.statelyUrl) {
    const { serveStately } = await import('./inspect-bridge.ts');
    return serveStately(hub, actor, { url: options.statelyUrl, open, json });
  }

  if (account.kind === 'machine')
    throw new Error(
      `@${account.handle} is a machine account, which cannot sign in to a browser. Run this as a person.`,
    );
  const link = new URL(String((await hub.call('invite', { handle: account.handle })).link));
  link.searchParams.set('inspect', actor);
  tell(`This link signs in as @${account.handle}, once, within a day, and opens ${actor}.`);
  if (open) await openBrowser(link.href);
  return { value: { link: link.href, actor }, lines: [link.href] };
}
