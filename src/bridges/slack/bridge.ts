import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Client } from '../../client/client.ts';
import { HOUR, MINUTE, SECOND } from '../../protocol/limits.ts';
import { createBell } from '../../system/bell.ts';
import { catchUp } from './catch-up.ts';
import { pauseAfter } from './failures.ts';
import { createFeeds } from './feeds.ts';
import { createInbound } from './inbound.ts';
import { type Job, work } from './lanes.ts';
import { createOutbound } from './outbound.ts';
import type { Parts } from './parts.ts';
import { createSettings } from './settings.ts';
import { listen } from './socket.ts';
import { openState } from './state.ts';
import { openWorkspace, type SlackAccess } from './workspace.ts';

const SETTINGS_INTERVAL = 5 * SECOND;

interface BridgeOptions {
  access: SlackAccess;
  /** The hub with a token of the scope `act-as`: as the hub's owner, or in a person's name. */
  hub: (actAs?: string) => Client;
  stateFile: string;
  onConnected(team: string): void;
  onProblem(problem: string): void;
  signal: AbortSignal;
}

/** Runs until the signal aborts, and outlasts outages on either side. Rejects when a token is refused. */
export async function runBridge(options: BridgeOptions): Promise<void> {
  const failed = new AbortController();
  const signal = AbortSignal.any([options.signal, failed.signal]);
  const reported = new LRUCache<string, true>({ max: 1000, ttl: MINUTE });
  function report(problem: string): void {
    if (reported.has(problem)) return;
    reported.set(problem, true);
    options.onProblem(problem);
  }
  async function patiently<Value>(attempt: () => Promise<Value>): Promise<Value> {
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        const pause = pauseAfter(error);
        if (pause === null) throw error;
        report((error as Error).message);
        await sleep(pause, null, { signal });
      }
    }
  }

  const slack = await patiently(() => openWorkspace(options.access));
  const state = openState(options.stateFile);
  const settings = createSettings(options.hub(), slack, report, () => alignFeeds());
  const bell = createBell();
  const parts: Parts = { as: options.hub, slack, settings, state, bell, report, signal };
  const alignFeeds = createFeeds(parts);
  const inbound = createInbound(parts);

  /** The Slack channels whose history has been read since the socket last opened. */
  let caughtUp: Set<string> | undefined;
  function catchingUp(): Job[] {
    const done = caughtUp;
    return settings.links().flatMap((link) => {
      if (!done || done.has(link.slackChannel)) return [];
      const finish = () => void done.add(link.slackChannel);
      return {
        lane: `From ${link.slackChannel}`,
        run: () => catchUp(parts, link).then(finish),
        drop: finish,
      };
    });
  }

  async function keepHouse(): Promise<void> {
    for (let pruned = 0; ; await sleep(SETTINGS_INTERVAL, null, { signal })) {
      await patiently(settings.refresh);
      bell.ring();
      if (Date.now() - pruned < HOUR) continue;
      state.prune((pruned = Date.now()));
      state.keepMarks(
        'read',
        settings.links().map(({ slackChannel }) => slackChannel),
      );
    }
  }

  try {
    await patiently(settings.refresh);
    await Promise.all([
      keepHouse(),
      work(parts, () => [...catchingUp(), ...inbound()]),
      work(parts, createOutbound(parts)),
      listen(options.access, {
        signal,
        report,
        onSaid(said) {
          state.hear(said);
          bell.ring();
        },
        onConnected() {
          caughtUp = new Set();
          bell.ring();
          options.onConnected(slack.team);
        },
      }),
    ]);
  } catch (error) {
    if (!options.signal.aborted) throw error;
  } finally {
    failed.abort();
  }
}
