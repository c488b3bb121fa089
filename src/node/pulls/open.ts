import type { Pull } from '../../protocol/pull.ts';
import { oneLine } from '../../rules/shorten.ts';
import type { Work } from '../work.ts';
import type { Landing } from '../workspaces/workspace.ts';
import { FORGE_PATIENCE, forgeOf, permitted } from './forge-use.ts';

/** Opens the pull request for a branch that was pushed, or finds the one that it has. */
export function openPull(
  work: Work,
  { branch, base, commit: head }: Landing,
  subjects: readonly string[],
): Promise<Pull> {
  const { shop, state, hold, reporter } = work;
  const { requester, channel, card } = hold.grant();
  const given = typeof state.proposal === 'object' ? state.proposal : null;
  const title = oneLine(reporter.safe(given?.title ?? subjects[0] ?? branch, Infinity), 200);
  const asked = requester === null ? 'A scheduled task or a follow-up' : `Asked for by \`${requester}\``;
  const footer = `${asked} in \`#${channel}\`, and written by the agent \`${shop.agent()}\`. [Its card in Muster](${String(shop.link.state.identity?.url)}/c/${channel}#${card})`;
  const body = `${reporter.safe(given?.body ?? state.result ?? '', 50_000)}\n\n---\n${footer}`;
  const open = async () =>
    (await forgeOf(shop, state.folders, null)).open({ branch, base, head, title, body });
  return permitted(work, open, { patience: FORGE_PATIENCE });
}
