// The tools of a lead's or a share's session. An error's message is for the engine.

import { stowProse } from '../bus/blobs.ts';
import { TargetName } from '../protocol/ids.ts';
import { LIMITS } from '../protocol/limits.ts';
import { TOOL_NAMES } from '../protocol/tools.ts';
import { oneLine } from '../rules/shorten.ts';
import { readAttachment } from './attachments.ts';
import { forgeReader } from './pulls/forge-use.ts';
import { giveShare } from './sharing.ts';
import type { ToolHandlers } from './tools.ts';
import type { Work } from './work.ts';

/** A share's question reaches its lead as the reason why it ended, which is short. */
const LONGEST_QUESTION = { lead: 1500, share: 450 };

function requestDeploy({ hold, reporter }: Work, asked: Set<string>, typed: string): void {
  const { targets } = hold.grant();
  const target = TargetName.safeParse(typed).data;
  // With no target anywhere the wish still goes out, so that a person hears of it.
  if (!target || (targets.length > 0 && !targets.includes(target)))
    throw new Error(`There is no target ${typed}. There are: ${targets.join(', ') || 'none'}.`);
  if (asked.size >= LIMITS.deploys && !asked.has(target))
    throw new Error(`A task has at most ${LIMITS.deploys} deploys.`);
  asked.add(target);
  reporter.add({ type: 'deploy', target });
}

function ask({ hold, state, reporter }: Work, question: string): void {
  const earlier = state.lacks && 'answerTo' in state.lacks ? [state.lacks.answerTo] : [];
  const answerTo = reporter.safe([...earlier, question].join('\n'), Infinity);
  const most = LONGEST_QUESTION[hold.grant().role === 'share' ? 'share' : 'lead'];
  if (answerTo.length > most)
    throw new Error(`The questions of one turn have at most ${most} characters. Put it more briefly.`);
  state.lacks = { answerTo };
}

function needTool({ shop, state }: Work, typed: string): void {
  const tool = TOOL_NAMES.find((name) => name === typed.trim().toLowerCase());
  if (!tool)
    throw new Error(
      `Computers offer only these tools: ${TOOL_NAMES.join(', ')}. For anything else, install it or use \`ask\`.`,
    );
  // Docker is switched on for one project at a time, so having it does not say that this session does.
  if (tool !== 'docker' && shop.computer.tools().includes(tool))
    throw new Error(`This computer has ${tool}. Use it.`);
  state.lacks = { tool };
}

async function nameFollowUp({ shop, hold, reporter }: Work, title: string, brief: string): Promise<void> {
  if (Number(hold.grant().followUps?.length) >= LIMITS.namedFollowUps)
    throw new Error(
      `A task lists at most ${LIMITS.namedFollowUps} follow-ups. Put the rest into your result.`,
    );
  const text = reporter.safe(`${title}\n\n${brief}`, Infinity);
  if (Buffer.byteLength(text) > LIMITS.messageBytes)
    throw new Error(`A follow-up has at most ${LIMITS.messageBytes / 1024} KiB.`);
  reporter.add({
    type: 'follow-up',
    title: oneLine(reporter.safe(title, Infinity), 120),
    brief: await stowProse(hold.chunks, hold.part, text),
    open: shop.settings().followUps === 'open',
  });
  await reporter.flush();
}

export function toolsOf(work: Work): Partial<ToolHandlers> {
  const { shop, state, hold, workspace } = work;
  const { role, sharable, followUps } = hold.grant();
  // One at a time, so that each is counted against its limit.
  let last: Promise<unknown> = Promise.resolve();
  const inTurn =
    (use: (work: Work, first: string, second: string) => Promise<void>) => (first: string, second: string) =>
      (last = last.catch(() => {}).then(() => use(work, first, second)));
  const deploys = new Set<string>();
  const hasRepository = Boolean(state.folders?.repositories.length);
  return {
    ask: (question) => ask(work, question),
    ...(followUps && shop.settings().followUps !== 'never' && { follow_up: inTurn(nameFollowUp) }),
    ...(sharable.length > 0 && { share_work: inTurn(giveShare) }),
    ...(!workspace && { read_attachment: (path, offset) => readAttachment(work, path, offset) }),
    ...(workspace && role === 'lead' && { need_tool: (tool) => needTool(work, tool) }),
    ...(hasRepository && {
      read_forge: forgeReader(work),
      discard_changes: () => void (state.proposal = 'discard'),
    }),
    ...(hasRepository &&
      role === 'lead' && {
        open_pull_request: (title, body) => void (state.proposal = { title, body }),
        request_deploy: (target) => requestDeploy(work, deploys, target),
      }),
  };
}
