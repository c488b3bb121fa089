import type { RequestListener } from 'node:http';
import { LIMITS } from '../protocol/limits.ts';
import type { EngineFailure } from '../protocol/session.ts';
import { oneLine, shorten } from '../rules/shorten.ts';
import type { Cell, Sandbox } from '../sandbox/sandbox.ts';
import type { Mount } from '../system/confined.ts';
import { randomId } from '../system/ids.ts';
import { converse } from './conversation.ts';
import { type EngineShelf, type Profile, resetTime } from './engine-shelf.ts';
import type { Hold } from './hold.ts';
import type { JobFile, Unsent } from './job-file.ts';
import { createLiveStream } from './live.ts';
import type { Link } from './link.ts';
import { mask } from './masking.ts';
import { createOutbox } from './outbox.ts';
import { guideFor } from './prompts.ts';
import type { Settings } from './settings.ts';
import { serveTools, TOOL_NAMES } from './tools.ts';
import { type Workspace, WorkspaceError } from './workspaces/workspace.ts';
import type { Workspaces } from './workspaces/workspaces.ts';
import { branchOf, finishedReport, runSetup } from './wrap-up.ts';

/** What a job uses of its node. */
export interface Workshop {
  link: Link;
  sandbox: Sandbox;
  shelf: EngineShelf;
  workspaces: Workspaces;
  /** `account/name` */
  agent(): string;
  settings(): Settings;
  toolchains(): Mount[];
  secrets(): string[];
  log(task: string | null, text: string): void;
  /** An engine was withdrawn. Settles once the hub knows, or cannot be told. */
  advertise(): Promise<void>;
}

type GaveUp = Omit<Unsent & { type: 'gave-up' }, 'type'>;

/** The reason of a job's signal when the node itself lets go of the work. */
export class Withdrawn extends Error {}

/**
 * Does one lease's work and reports how it ended. It settles when the lease has ended or was given up, with
 * no process left. The files stay.
 */
export async function runJob(shop: Workshop, file: JobFile, hold: Hold, signal: AbortSignal): Promise<void> {
  const { state } = file;
  const { task, project, profile: wish } = hold.grant();
  const outbox = createOutbox(file, hold);
  const token = randomId(32);
  const secrets = () => [...shop.secrets(), token];
  const safe = (text: string, most: number) => shorten(mask(text, secrets()), most);
  const live = createLiveStream((activity) => shop.link.show({ part: hold.part, activity }), secrets);
  const note = (text: string) => outbox.add({ type: 'note', text: safe(text, 1000) });
  function milestone(text: string): void {
    const line = oneLine(mask(text, secrets()), LIMITS.milestoneCharacters);
    if (line === '' || line === state.milestones.at(-1)) return;
    state.milestones = [...state.milestones, line].slice(-LIMITS.milestones);
    outbox.add({ type: 'milestone', text: line });
  }

  function chooseProfile(): Profile {
    const profiles = shop.shelf.profiles();
    const named = (name: string | null | undefined) => profiles.find((each) => each.name === name);
    const profile = named(wish) ?? named(state.session?.profile) ?? profiles[0];
    if (!profile) throw new Withdrawn('It has no usable engine.');
    if (wish !== null && profile.name !== wish)
      note(`${shop.agent()} has no profile ${wish}, so it uses ${profile.name}.`);
    outbox.add({ type: 'started', profile: profile.name });
    return profile;
  }

  function openCell({ engine }: Profile, workspace: Workspace | undefined): Promise<Cell> {
    const tools = serveTools(token, { milestone });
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
        if (refused.size < 20 && !refused.has(target))
          shop.log(task, `The session was kept from ${target}: ${reason}`);
        if (refused.size < 20) refused.add(target);
      },
    });
  }

  async function explain({ engine }: Profile, failure: EngineFailure): Promise<GaveUp> {
    const { kind, message } = failure;
    if (kind === 'fatal') return { cause: 'fatal', reason: `${engine.name} failed: ${message}` };
    if (kind === 'crashed' || kind === 'no-session')
      return { cause: 'crashed', reason: `${engine.name} stopped short: ${message}` };
    const until = await shop.shelf.withdraw(engine, kind, failure);
    await shop.advertise();
    const what =
      kind === 'usage-limit'
        ? `is at its usage limit until ${resetTime(until)}`
        : 'needs its owner to sign in again';
    return { cause: 'withdrawn', reason: `${engine.name} on ${shop.agent()} ${what}.` };
  }

  /** Has an engine answer all that has been asked, and gives the reason if it could not. */
  async function answer(workspace: Workspace | undefined): Promise<GaveUp | null> {
    const profile = chooseProfile();
    const cell = await openCell(profile, workspace);
    try {
      const hasFiles = workspace !== undefined;
      if (hasFiles && project?.setup && !state.session) await runSetup(cell, project.setup, signal, note);
      const setup = {
        spawn: cell.spawn,
        origin: cell.origin,
        cwd: workspace?.cwd ?? cell.home,
        hasFiles,
        stateDir: file.engineDir,
        guide: guideFor({ agent: shop.agent(), hasFiles }),
        tools: { url: `${cell.origin}/mcp`, token, names: TOOL_NAMES },
      };
      const run = () =>
        converse({
          hold,
          state,
          profile,
          setup,
          limits: shop.settings(),
          signal,
          report: outbox.add,
          milestone,
          onActivity: live.add,
        });
      let ending = await run();
      if ('failure' in ending && ending.failure.kind === 'no-session') {
        note('The earlier session could not be resumed. A fresh one has the brief and the milestones.');
        state.session = null;
        ending = await run();
      }
      if ('failure' in ending) return await explain(profile, ending.failure);
      state.result = safe(ending.result, LIMITS.messageBytes);
      return null;
    } finally {
      await cell.close();
    }
  }

  const hasUnread = () => hold.grant().steering.length > state.steered;

  async function work(workspace: Workspace | undefined): Promise<GaveUp> {
    for (const text of workspace?.notes ?? []) note(text);
    // A new lease counts steering from nothing, and this session may go on from an earlier one.
    if (state.steered > 0 && state.ending === null) outbox.add({ type: 'steered', upTo: state.steered });
    for (;;) {
      signal.throwIfAborted();
      if (state.result === null || hasUnread()) {
        state.ending = null;
        const gaveUp = await answer(workspace);
        if (gaveUp) return gaveUp;
      }
      if (state.ending === null) {
        outbox.add(await finishedReport({ file, hold, workspace, signal, safe, note, milestone }));
        state.ending = 'finished';
      }
      // The lease ends now, unless a reply came as the session ended. That one gets a turn of its own.
      void outbox
        .flush()
        .catch((error: Error) => shop.log(task, `Its result cannot be saved: ${error.message}`));
      while (!hasUnread() && !signal.aborted) await hold.nextChange(signal);
    }
  }

  let workspace: Workspace | undefined;
  let gaveUp: GaveUp | undefined;
  try {
    if (state.ending !== 'gave-up') {
      signal.throwIfAborted();
      if (state.folders) {
        await file.save();
        workspace = await shop.workspaces.open({
          task,
          branch: branchOf(task),
          agent: shop.agent(),
          folders: state.folders,
          signal,
        });
      }
      gaveUp = await work(workspace);
    }
  } catch (caught) {
    const error = (signal.aborted ? signal.reason : caught) as Error;
    const cause =
      error instanceof Withdrawn ? 'withdrawn' : error instanceof WorkspaceError ? 'needs-person' : 'crashed';
    gaveUp = { cause, reason: error.message };
  }

  try {
    if (gaveUp && !hold.signal.aborted && state.ending !== 'finished') {
      shop.log(task, `Gave it up: ${gaveUp.reason}`);
      outbox.add({ type: 'gave-up', cause: gaveUp.cause, reason: safe(gaveUp.reason, 1000) });
      state.ending = 'gave-up';
    }
    if (!hold.signal.aborted) await outbox.flush();
  } finally {
    live.close();
    outbox.close();
    workspace?.release();
  }
}
