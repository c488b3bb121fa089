import { visibleTo } from '../accounts/visibility.ts';
import { type Chunks, fetchBytes } from '../bus/blobs.ts';
import type { UplinkHandlers } from '../bus/node-door.ts';
import type { TaskContext } from '../machines/task-context.ts';
import type { Advert } from '../protocol/advert.ts';
import type { NodeAct } from '../protocol/events.ts';
import { agentAddress, channelAddress } from '../protocol/ids.ts';
import { SECOND } from '../protocol/limits.ts';
import type { Presence } from '../protocol/uplink.ts';
import { isIn } from '../views/snapshots.ts';
import type { Views } from '../views/views.ts';
import type { Coordinator } from './coordinator.ts';

/** Shorter than a node waits, since the node asks again by itself. */
const ACT_PATIENCE = 3 * SECOND;

export interface DeskOptions {
  coordinator: Coordinator;
  views: Views;
  chunks: Chunks;
  /** Settles once the views show all that the log holds now. */
  catchUp(): Promise<void>;
  ping(agent: string, boot: string): Promise<boolean>;
}

/** Answers nodes. `agent` is authenticated, and everything else that they say is not. */
export function createNodeDesk(options: DeskOptions): UplinkHandlers {
  const { coordinator, views, chunks } = options;

  function presence(agent: string, boot: string, known: number): Presence {
    const row = views.agent(agent);
    const snapshot = views.snapshots.agent(agent);
    const duplicated = snapshot !== undefined && isIn(snapshot, 'online.duplicated');
    if (row?.boot !== boot) return { standing: 'unknown', duplicated };
    return { standing: 'current', duplicated, ...(row.touched > known && { wanted: views.wanted(agent) }) };
  }

  function servable(handle: string, advert: Advert): Advert {
    const account = views.account(handle);
    const serves = advert.serves.filter((channel) => account && visibleTo(account, views).mayServe(channel));
    const folders = Object.entries(advert.folders).filter(([channel]) => serves.includes(channel));
    return { ...advert, serves, folders: Object.fromEntries(folders) };
  }

  async function heldPart(agent: string, part: string, position: number): Promise<TaskContext> {
    await coordinator.reach(position);
    const context = views.snapshots.get<Partial<TaskContext>>(part)?.context;
    if (context?.lease?.holder?.agent !== agent) throw new Error(`This agent does not hold ${part}.`);
    return context as TaskContext;
  }

  /** A record that named a missing blob could never be shown. */
  async function checkBlobs(part: string, act: NodeAct): Promise<void> {
    const reports = act.type === 'report' ? act.reports : [];
    for (const blob of reports.flatMap((report) =>
      report.type === 'finished' ? [report.result, report.diff] : [],
    )) {
      if (blob === null || typeof blob === 'string') continue;
      if (blob.owner !== part) throw new Error(`A report to ${part} names a blob of ${blob.owner}.`);
      await fetchBytes(chunks, blob);
    }
  }

  return {
    async hello(agent, { boot, revision, advert }) {
      await options.catchUp();
      const row = views.agent(agent);
      if (!row) throw new Error('This agent is not enrolled.');
      const incumbent = row.boot === boot ? null : row.boot;
      const replaces = incumbent !== null && !(await options.ping(agent, incumbent)) ? incumbent : null;
      const event = { type: 'hello', boot, revision, advert: servable(row.account, advert), replaces };
      const refusal = await coordinator.tellThrough({
        to: agentAddress(agent),
        from: `node.${agent}`,
        event,
      });
      if (refusal !== null) throw new Error(refusal);
      const answer = presence(agent, boot, -1);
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

    async put(agent, { position, part, chunk }) {
      await heldPart(agent, part, position);
      return { hash: await chunks.put(part, Buffer.from(chunk, 'base64')) };
    },

    async get(agent, { position, part, owner, hash }) {
      const { request } = await heldPart(agent, part, position);
      if (owner !== part && owner !== channelAddress(request.channel))
        throw new Error(`${owner} is not of this work.`);
      return { chunk: (await chunks.get(owner, hash)).toString('base64') };
    },
  };
}
