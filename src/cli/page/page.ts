import type { RequestListener } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { readActivity } from '../../node/activity-log.ts';
import type { Node } from '../../node/node.ts';
import { createPageHttp } from '../../node/page/http.ts';
import { SECOND } from '../../protocol/limits.ts';
import { ACTIONS } from '../../protocol/node-actions.ts';
import type { NodeView, Offerable } from '../../protocol/node-page.ts';
import type { Home } from '../../system/home.ts';
import { hubOf } from '../hub.ts';
import { type Line, render, told } from '../terminal.ts';
import { createActions } from './actions.ts';
import { viewOf } from './view.ts';

const ACTIVITY_ENTRIES = 500;
const LONGEST_WAIT = 20 * SECOND;
/** A node that is switched off does not say when it has found an engine or a tool. */
const LOOK_AGAIN = 2 * SECOND;
/** Changes that come within this time are shown together. */
const GATHERING = 50;

async function offerableFrom(home: Home, served: readonly string[]): Promise<Offerable> {
  const hub = hubOf(home);
  const { channels } = await hub.call('me', {});
  const read = async (channel: string) => {
    const { name, projects } = await hub.call('channel', { channel });
    return { name, tags: projects.map(({ tag }) => tag) };
  };
  return Promise.all(
    channels.map(async ({ name }) => (served.includes(name) ? read(name) : { name, tags: [] })),
  );
}

/** The settings page of a running node. */
export function createPage(home: Home, node: Node): RequestListener {
  const actions = createActions(home, node);
  let activity = readActivity(home).slice(-ACTIVITY_ENTRIES);
  node.onActivity((entry) => (activity = [...activity, entry].slice(-ACTIVITY_ENTRIES)));
  let [version, last] = [0, ''];

  async function current(): Promise<NodeView> {
    const view = { ...(await viewOf(home, node)), activity };
    if (last !== (last = JSON.stringify(view))) version++;
    return { ...view, version };
  }

  return createPageHttp(home, {
    async view(after, left) {
      for (const end = performance.now() + LONGEST_WAIT; ; await sleep(GATHERING)) {
        const view = await current();
        if (view.version > after || left.aborted || performance.now() >= end) return view;
        await node.nextChange(LOOK_AGAIN, left);
      }
    },
    offerable: () => offerableFrom(home, node.settings().serves),
    async act(name, input) {
      const run = actions[name] as (input: unknown) => Promise<unknown>;
      const notes: Line[] = [];
      await told.run(notes, run, ACTIONS[name].parse(input));
      return { view: await current(), notes: notes.map((line) => render(line, false)) };
    },
  });
}
