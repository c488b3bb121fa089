import type { RequestListener } from 'node:http';
import path from 'node:path';
import { fetchProse } from '../bus/blobs.ts';
import type { Input } from '../engines/engine.ts';
import { LIMITS } from '../protocol/limits.ts';
import { briefOf } from '../rules/brief.ts';
import { openCell } from './cell.ts';
import { runSetup } from './confined-command.ts';
import { converse, type ConversationOptions } from './conversation.ts';
import { chooseProfile, explain } from './engine-use.ts';
import type { Profile } from './profiles.ts';
import { guideFor, replyText } from './prompts.ts';
import { serveTools, type ToolHandlers, toolNames } from './tools.ts';
import type { Work } from './work.ts';

/** What one kind of session is told, and can do. */
export interface Script extends Pick<ConversationOptions, 'opening' | 'steeringFrom'> {
  guide: string[];
  /** Beyond `milestone`, which every session has. */
  tools: Partial<ToolHandlers>;
  /** What to say of each share that is back, by its number. */
  shareTexts?: Map<number, string>;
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

async function steeringAt({ hold }: Work, { shareTexts }: Script, index: number): Promise<Omit<Input, 'id'>> {
  const next = hold.grant().steering[index];
  if (!next || 'shares' in next)
    return { text: (next?.shares ?? []).map((number) => shareTexts?.get(number)).join('\n\n') };
  const written = await fetchProse(hold.chunks, next.text);
  return { text: replyText(next.author, written), written };
}

/** Has a confined engine answer all that has been asked, and puts its result into the job's state. */
export async function runSession(work: Work, script: Script): Promise<void> {
  const { shop, state, reporter, workspace } = work;
  const profile = chooseProfile(work);
  const handlers = { milestone: reporter.milestone, ...script.tools };
  const cell = await openCell(work, { serve: servicesFor(work, profile, handlers) });
  try {
    if (!state.session) await runSetup(cell, work);
    const setup = {
      spawn: cell.spawn,
      origin: cell.origin,
      cwd: workspace?.cwd ?? cell.home,
      hasFiles: workspace !== undefined,
      // A watcher's sessions share nothing, so that a review cannot read what a fix was told.
      stateDir: path.join(work.file.dir, `engine${String(work.hold.grant().duty?.number ?? '')}`),
      guide: guideFor(shop.agent(), script.guide),
      tools: { url: `${cell.origin}/mcp`, token: reporter.token, names: toolNames(handlers) },
    };
    const run = () =>
      converse(work, { ...script, profile, setup, steering: (index) => steeringAt(work, script, index) });
    let ending = await run();
    if ('failure' in ending && ending.failure.kind === 'no-session') {
      reporter.note(
        'The earlier session could not be resumed. A fresh one has the brief and the milestones.',
      );
      state.session = null;
      ending = await run();
    }
    if ('failure' in ending) throw await explain(work, profile, ending.failure);
    state.result = reporter.safe(ending.result, LIMITS.messageBytes);
  } finally {
    await cell.close();
  }
}
