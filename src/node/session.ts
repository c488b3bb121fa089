import type { RequestListener } from 'node:http';
import { fetchProse } from '../bus/blobs.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Report } from '../protocol/report.ts';
import type { EngineFailure } from '../protocol/session.ts';
import type { Case } from '../protocol/tagged.ts';
import { briefOf } from '../rules/brief.ts';
import type { Cell } from '../sandbox/sandbox.ts';
import { converse, type ConversationOptions } from './conversation.ts';
import { resetTime } from './engine-shelf.ts';
import type { Profile } from './profiles.ts';
import { guideFor, openingText, replyText } from './prompts.ts';
import { runSetup } from './setup-command.ts';
import { giveShare, takeSharesIn } from './sharing.ts';
import { serveTools, type ToolHandlers, toolNames } from './tools.ts';
import { Withdrawn, type Work } from './work.ts';

const REFUSALS_LOGGED = 20;

export type GaveUp = Omit<Case<Report, 'gave-up'>, 'type'>;

function chooseProfile({ shop, hold, state, reporter }: Work): Profile {
  const { profile: wish } = hold.grant();
  const profiles = shop.shelf.profiles();
  const named = (name: string | null | undefined) => profiles.find((each) => each.name === name);
  const profile = named(wish) ?? named(state.session?.profile) ?? profiles[0];
  if (!profile) throw new Withdrawn('It has no usable engine.');
  if (wish !== null && profile.name !== wish)
    reporter.note(`${shop.agent()} has no profile ${wish}, so it uses ${profile.name}.`);
  reporter.add({ type: 'started', profile: profile.name });
  return profile;
}

function toolsOf(work: Work): ToolHandlers {
  // One at a time, so that each is counted against the limit.
  let last: Promise<unknown> = Promise.resolve();
  const share = (to: string, brief: string) =>
    (last = last.catch(() => {}).then(() => giveShare(work, to, brief)));
  return {
    milestone: work.reporter.milestone,
    ...(work.hold.grant().sharable.length > 0 && { share_work: share }),
  };
}

function openCell(
  { shop, workspace, reporter, state }: Work,
  { engine }: Profile,
  handlers: ToolHandlers,
): Promise<Cell> {
  const tools = serveTools(reporter.token, handlers);
  const serve: RequestListener = (request, response) => {
    const modelPath = /^\/model(\/.*)$/.exec(request.url ?? '')?.[1];
    if (request.url === '/mcp') tools(request, response);
    else if (modelPath && engine.serveModel)
      engine.serveModel(Object.assign(request, { url: modelPath }), response);
    else response.writeHead(404).end();
  };
  const refused = new Set<string>();
  return shop.sandbox.open({
    mounts: [...shop.toolchains(), ...(workspace?.mounts ?? [])],
    cwd: workspace?.cwd,
    env: workspace?.env,
    serve,
    onRefused(target, reason) {
      if (refused.size >= REFUSALS_LOGGED || refused.has(target)) return;
      refused.add(target);
      shop.log(state.task, `The session was kept from ${target}: ${reason}`);
    },
  });
}

function inputsOf(
  { hold, state, workspace }: Work,
  shareTexts: Map<number, string>,
): Pick<ConversationOptions, 'opening' | 'steering'> {
  return {
    async opening() {
      const { brief, milestones, shares } = hold.grant();
      const read = (piece: keyof typeof brief) => fetchProse(hold.chunks, brief[piece]);
      const [instruction, prefix, text, suffix] = await Promise.all([
        read('instruction'),
        read('prefix'),
        read('text'),
        read('suffix'),
      ]);
      const reached = [...new Set([...milestones, ...state.milestones])];
      return {
        text: openingText(
          briefOf({ instruction, prefix, text, suffix }),
          reached,
          shares,
          workspace?.notes ?? [],
        ),
        written: text,
      };
    },
    async steering(index) {
      const next = hold.grant().steering[index];
      if (!next || 'shares' in next)
        return { text: (next?.shares ?? []).map((number) => shareTexts.get(number)).join('\n\n') };
      const written = await fetchProse(hold.chunks, next.text);
      return { text: replyText(next.author, written), written };
    },
  };
}

async function explain({ shop }: Work, { engine }: Profile, failure: EngineFailure): Promise<GaveUp> {
  const { kind, message } = failure;
  if (kind === 'fatal') return { cause: 'fatal', reason: `${engine.name} failed: ${message}` };
  if (kind === 'crashed' || kind === 'no-session')
    return { cause: 'crashed', reason: `${engine.name} stopped short: ${message}` };
  const until = await shop.shelf.withdraw(engine, kind, failure);
  await shop.link.advertise();
  const what =
    kind === 'usage-limit'
      ? `is at its usage limit until ${resetTime(until)}`
      : 'needs its owner to sign in again';
  return { cause: 'withdrawn', reason: `${engine.name} on ${shop.agent()} ${what}.` };
}

/** Has a confined engine answer all that has been asked. Its result goes into the job's state, or it gives the reason. */
export async function runSession(work: Work): Promise<GaveUp | null> {
  const { shop, hold, state, reporter, workspace } = work;
  const profile = chooseProfile(work);
  const inputs = inputsOf(work, await takeSharesIn(work));
  const handlers = toolsOf(work);
  const cell = await openCell(work, profile, handlers);
  try {
    const hasFiles = workspace !== undefined;
    const command = hold.grant().project?.setup;
    if (hasFiles && command && !state.session) await runSetup(cell, command, work);
    const setup = {
      spawn: cell.spawn,
      origin: cell.origin,
      cwd: workspace?.cwd ?? cell.home,
      hasFiles,
      stateDir: work.file.engineDir,
      guide: guideFor(hold.grant(), shop.agent(), hasFiles),
      tools: { url: `${cell.origin}/mcp`, token: reporter.token, names: toolNames(handlers) },
    };
    let ending = await converse(work, { profile, setup, ...inputs });
    if ('failure' in ending && ending.failure.kind === 'no-session') {
      reporter.note(
        'The earlier session could not be resumed. A fresh one has the brief and the milestones.',
      );
      state.session = null;
      ending = await converse(work, { profile, setup, ...inputs });
    }
    if ('failure' in ending) return await explain(work, profile, ending.failure);
    state.result = reporter.safe(ending.result, LIMITS.messageBytes);
    return null;
  } finally {
    await cell.close();
  }
}
