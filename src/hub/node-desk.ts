import { visibleTo } from '../accounts/visibility.ts';
import { type Chunks, fetchBytes, MissingChunk } from '../bus/blobs.ts';
import type { UplinkHandlers } from '../bus/node-door.ts';
import type { Part } from '../machines/part.ts';
import type { Advert } from '../protocol/advert.ts';
import type { LookoutAct, NodeAct } from '../protocol/events.ts';
import { agentAddress, splitAddress, taskOfPart } from '../protocol/ids.ts';
import { SECOND } from '../protocol/limits.ts';
import { proseIn } from '../protocol/report.ts';
import type { Presence, UplinkAnswer, UplinkRequest, Verb } from '../protocol/uplink.ts';
import type { Reader } from '../views/card-view.ts';
import type { Views } from '../views/views.ts';
import { createContexts } from './context.ts';
import type { Coordinator } from './coordinator.ts';
import { hasRoom } from './disk.ts';
import { agentOn, lineTo } from './lines.ts';
import { createRateLimit } from './rate-limit.ts';

/** Shorter than a node waits, since the node asks again by itself. */
const ACT_PATIENCE = 3 * SECOND;

interface DeskOptions {
  coordinator: Coordinator;
  views: Views;
  chunks: Chunks;
  reader: Reader;
  now(): number;
  /** Settles once the views show all that the log holds now. */
  catchUp(): Promise<void>;
  ping(line: string, boot: string): Promise<boolean>;
}

type AgentHandlers = {
  [V in Verb]: (agent: string, request: UplinkRequest<V>, device: string) => Promise<UplinkAnswer<V>>;
};

/** Answers nodes. Their line is authenticated, and everything else that they say is not. */
export function createNodeDesk(options: DeskOptions): UplinkHandlers {
  const { coordinator, views, chunks } = options;
  const contextOf = createContexts(views, options.reader);
  const count = createRateLimit(options.now);

  function presence(agent: string, boot: string, known: number): Presence {
    const row = views.agent(agent);
    const duplicated = Boolean(row?.duplicated);
    if (row?.boot !== boot) return { standing: 'unknown', duplicated };
    return { standing: 'current', duplicated, ...(row.touched > known && { wanted: views.wanted(agent) }) };
  }

  function servable(handle: string, advert: Advert): Advert {
    const account = views.account(handle);
    const serves = advert.serves.filter((channel) => account && visibleTo(account, views).mayServe(channel));
    const folders = Object.entries(advert.folders).filter(([channel]) => serves.includes(channel));
    const targets = advert.targets.filter(({ channel }) => serves.includes(channel));
    return { ...advert, serves, targets, folders: Object.fromEntries(folders) };
  }

  async function heldPart(agent: string, part: string, position: number): Promise<Part> {
    await coordinator.reach(position);
    const held = views.snapshots.part(part)?.context;
    if (held?.lease.holder?.agent !== agent) throw new Error(`This agent does not hold ${part}.`);
    return held;
  }

  /** A record that named missing text could never be shown, and one that named another's bundle would delete it. */
  async function checkBlobs(part: string, act: NodeAct | LookoutAct): Promise<void> {
    const shelves = `shelf.${taskOfPart(splitAddress(part).id)}-`;
    for (const report of act.type === 'report' ? act.reports : []) {
      const blobs = proseIn(report).filter((text) => text !== null && typeof text !== 'string');
      const bundle = 'bundle' in report ? report.bundle?.owner : undefined;
      if (
        blobs.some(({ owner }) => owner !== part) ||
        (bundle && !(bundle.startsWith(shelves) && bundle.split('.').length === 3))
      ) {
        throw new Error(`A report to ${part} names a blob that is not its own.`);
      }
      for (const blob of blobs) await fetchBytes(chunks, blob);
    }
  }

  const isCandidate = (agent: string, part: Part | undefined): part is Part =>
    part?.lease.candidates.some((each) => each.agent === agent && !each.barred) ?? false;

  /** A task as written, with its context, is for each agent that is offered it. All else is for its holder. */
  async function checkAccess(
    agent: string,
    { position, part, owner, hash }: UplinkRequest<'get'>,
  ): Promise<void> {
    await coordinator.reach(position);
    const offered = views.snapshots.part(part)?.context;
    const text = offered?.request.brief.text;
    const isWritten = typeof text === 'object' && text.owner === owner && text.chunks.includes(hash);
    if (isWritten && isCandidate(agent, offered)) return;
    const {
      id,
      request: { channel },
    } = await heldPart(agent, part, position);
    const [kind = '', of = ''] = owner.split('.');
    const mayRead =
      kind === 'channel' || kind === 'file'
        ? of === channel
        : kind !== 'once' && taskOfPart(of) === taskOfPart(id);
    if (!mayRead && !isWritten) throw new Error(`${owner} is not of this work.`);
  }

  const handlers: AgentHandlers = {
    async hello(agent, { boot, revision, advert }, device) {
      await options.catchUp();
      const row = views.agent(agent);
      if (!row) throw new Error('This agent is not enrolled.');
      const incumbent = row.boot === boot ? null : row.boot;
      const line = lineTo(row, views);
      const replaces =
        incumbent !== null && !(line && (await options.ping(line, incumbent))) ? incumbent : null;
      const event = {
        type: 'hello',
        boot,
        device,
        revision,
        advert: servable(row.account, advert),
        replaces,
      };
      const refusal = await coordinator.tellThrough({
        to: agentAddress(agent),
        from: `node.${agent}`,
        event,
      });
      if (refusal !== null) throw new Error(refusal);
      const answer = { ...presence(agent, boot, -1), returned: row.boot === null };
      return answer.standing === 'unknown' && views.agent(agent)?.boot
        ? { ...answer, standing: 'rival' }
        : answer;
    },

    async heartbeat(agent, { boot, position }) {
      await coordinator.reach(position);
      return presence(agent, boot, position);
    },

    async bye(agent, { boot }) {
      const event = { type: 'bye', boot };
      await coordinator.tell({ to: agentAddress(agent), from: `node.${agent}`, event }, ACT_PATIENCE);
      return {};
    },

    async act(agent, { boot, position, part, act }) {
      await coordinator.reach(position);
      if ((act.type === 'claim' || act.type === 'decline') && views.agent(agent)?.boot !== boot) {
        throw new Error('This run of the node has to say hello first.');
      }
      await checkBlobs(part, act);
      const event = { ...act, agent, boot };
      const refused = await coordinator.tell({ to: part, from: `node.${agent}`, event }, ACT_PATIENCE);
      return { refused, wanted: views.wanted(agent) };
    },

    async put(agent, { position, part, owner, chunk }) {
      const { lease } = await heldPart(agent, part, position);
      if (owner !== part && !owner.startsWith(`${lease.shelf}.`))
        throw new Error(`${owner} is not of this work.`);
      // The reserve is for results, and not for bundles.
      if (owner !== part && !hasRoom(views)) return { hash: null };
      return { hash: await chunks.put(owner, Buffer.from(chunk, 'base64')) };
    },

    async context(agent, { position, part, reply }) {
      await coordinator.reach(position);
      const offered = views.snapshots.part(part)?.context;
      const isOffered = reply === null && isCandidate(agent, offered) && offered.lease.holder === null;
      return contextOf(isOffered ? offered : await heldPart(agent, part, position), reply);
    },

    async get(agent, request) {
      const { owner, hash } = request;
      await checkAccess(agent, request);
      try {
        return { chunk: (await chunks.get(owner, hash)).toString('base64') };
      } catch (error) {
        if (error instanceof MissingChunk) return { chunk: null };
        throw error;
      }
    },
  };

  const limited = Object.entries(handlers).map(([verb, handle]) => [
    verb,
    async (line: string, request: never) => {
      const [agent = '', device = ''] = line.split('-');
      count(agent);
      if (!views.device(device)) await options.catchUp();
      if (agentOn(line, views) !== null) return handle(agent, request, device);
      if (verb === 'hello' || verb === 'heartbeat') return { standing: 'revoked', duplicated: false };
      throw new Error('This sign-in has been revoked.');
    },
  ]);
  return Object.fromEntries(limited) as UplinkHandlers;
}
