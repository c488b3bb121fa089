import type { RequestListener } from 'node:http';
import { fetchProse } from '../bus/blobs.ts';
import type { Input } from '../engines/engine.ts';
import { LIMITS } from '../protocol/limits.ts';
import { briefOf } from '../rules/brief.ts';
import { attachmentsMount } from './attachments.ts';
import { openCell } from './cell.ts';
import { runSetup } from './confined-command.ts';
import { withContext } from './context.ts';
import { converse, type ConversationOptions } from './conversation.ts';
import { chooseProfile, explain } from './engine-use.ts';
import type { Profile } from './profiles.ts';
import { guideFor, replyText } from './prompts.ts';
import { serveTools, type ToolHandlers, toolNames } from './tools.ts';
import { engineDirOf, type Transcript } from './transcripts.ts';
import type { Work } from './work.ts';

const NOT_RESUMED = 'The earlier session could not be resumed. A fresh one has the brief and the milestones.';

/** What one kind of session is told, and can do. */
export interface Script extends Pick<ConversationOptions, 'opening' | 'steeringFrom'> {
  guide: string[];
  /** Beyond `milestone`, which every session has. */
  tools: Partial<ToolHandlers>;
  /** What to say of each share that is back, by its number. */
  shareTexts?: Map<number, string>;
  /** The session of the task that this one goes on from. Null if this computer does not have it. */
  inherited?: Transcript | null;
}

function servicesFor({ reporter }: Work, { engine }: Profile, handlers: ToolHandlers): RequestListener {
  const tools = serveTools(reporter.token, handlers);
  return (request, response) => {
    const modelPath = /^\/model(\/.*)$/.exec(request.url ?? '')?.[1];
    if (request.url === '/mcp') tools(request, response);
    else if (modelPath && engine.serveModel)
      engine.serveModel(Object.assign(request, { url: modelPath }), response);
    else response.writeHead(404).end();
  };
}

/** The brief, and the part of it that a person wrote in the channel. */
export async function readBrief({ hold }: Work): Promise<{ brief: string; written: string }> {
  const pieces = hold.grant().brief;
  const read = (piece: keyof typeof pieces) => fetchProse(hold.chunks, pieces[piece]);
  const [instruction, prefix, text, suffix] = await Promise.all([
    read('instruction'),
    read('prefix'),
    read('text'),
    read('suffix'),
  ]);
  return { brief: briefOf({ instruction, prefix, text, suffix }), written: text };
}

async function steeringAt(work: Work, { shareTexts }: Script, index: number): Promise<Omit<Input, 'id'>> {
  const { hold } = work;
  const next = hold.grant().steering[index];
  if (!next || 'shares' in next)
    return { text: (next?.shares ?? []).map((number) => shareTexts?.get(number)).join('\n\n') };
  const written = await fetchProse(hold.chunks, next.text);
  const input = { text: replyText(next.author, written), written };
  return next.attaches ? withContext(work, input, next.message) : input;
}

/** Has a confined engine answer all that has been asked, and puts its result into the job's state. */
export async function runSession(work: Work, script: Script): Promise<void> {
  const { shop, state, reporter, workspace } = work;
  const profile = chooseProfile(work);
  const handlers = { milestone: reporter.milestone, ...script.tools };
  const cell = await openCell(work, {
    serve: servicesFor(work, profile, handlers),
    mounts: workspace ? [attachmentsMount(work)] : [],
  });
  try {
    if (!state.session) await runSetup(cell, work);
    const setup = {
      spawn: cell.spawn,
      origin: cell.origin,
      cwd: workspace?.cwd ?? cell.home,
      hasFiles: workspace !== undefined,
      // A watcher's sessions share nothing, so that a review cannot read what a fix was told.
      stateDir: `${engineDirOf(work.file)}${String(work.hold.grant().duty?.number ?? '')}`,
      guide: guideFor(shop.agent(), [...script.guide, ...cell.guide]),
      servers: cell.servers,
      tools: { url: `${cell.origin}/mcp`, token: reporter.token, names: toolNames(handlers) },
    };
    const steering = (index: number) => steeringAt(work, script, index);
    const run = (engine = profile.engine) =>
      converse(work, { ...script, profile: { ...profile, engine }, setup, steering });
    const resume = script.inherited?.profile === profile.name ? script.inherited.id : undefined;
    if (script.inherited !== undefined && resume === undefined) reporter.note(NOT_RESUMED);
    // To the conversation an inherited session is a fresh one, which gets the new brief.
    let ending = await run(
      resume
        ? { ...profile.engine, start: (given) => profile.engine.start({ ...given, resume }) }
        : undefined,
    );
    if ('failure' in ending && ending.failure.kind === 'no-session') {
      reporter.note(NOT_RESUMED);
      state.session = null;
      ending = await run();
    }
    if ('failure' in ending) throw await explain(work, profile, ending.failure);
    state.result = reporter.safe(ending.result, LIMITS.messageBytes);
  } finally {
    await cell.close();
  }
}
