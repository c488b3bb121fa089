import './demo-panel.css';
import { useQuery, useQueryClient } from '@tanstack/react-query';
import { Play, Plug, Unplug } from 'lucide-react';
import { useLocation } from 'wouter';
import { useSession } from '../session/session.tsx';
import { useCall } from '../session/use-call.ts';
import { Problem } from '../ui/problem.tsx';
import { inspectorPath } from './address.ts';

const queryKey = ['demo'];

/** In `muster demo` alone: cuts a computer off the network, and plugs it in again. */
export function DemoPanel({ channel, holder }: { channel: string | null; holder?: string }) {
  const { client } = useSession();
  const queries = useQueryClient();
  const [, navigate] = useLocation();
  const demo = useQuery({ queryKey, queryFn: ({ signal }) => client.call('demo', {}, signal) }).data?.demo;
  const connection = useCall('setConnection');
  const post = useCall('post');
  if (!demo) return null;

  const set = (agent: string, connected: boolean) =>
    connection.mutate({ agent, connected }, { onSuccess: (now) => queries.setQueryData(queryKey, now) });
  const start = (where: string) =>
    post.mutate(
      { channel: where, text: demo.suggestion },
      { onSuccess: ({ task }) => task && navigate(inspectorPath(`task.${task}`)) },
    );
  const holderIsCut = demo.agents.some(({ agent, connected }) => !connected && holder === `node.${agent}`);

  return (
    <section className="demo" aria-label="Demo">
      <h2>Demo: pull a plug</h2>
      {demo.agents.map(({ agent, displayName, connected }) => (
        <p key={agent} className="demo-computer">
          <bdi className="clip">{displayName}</bdi>
          {!connected && <small data-tone="bad">cut off</small>}
          {connected && holder === `node.${agent}` && <small data-tone="busy">holds the lease</small>}
          <button
            type="button"
            className="button"
            aria-label={connected ? `Cut off ${displayName}` : `Reconnect ${displayName}`}
            disabled={connection.isPending}
            onClick={() => set(agent, !connected)}
          >
            {connected ? <Unplug /> : <Plug />} {connected ? 'Cut off' : 'Reconnect'}
          </button>
        </p>
      ))}
      {holderIsCut && (
        <small aria-live="polite">
          Its engine goes on, but the hub hears nothing. Wait for the lease to run out.
        </small>
      )}
      {channel && !holder && (
        <button type="button" className="button" disabled={post.isPending} onClick={() => start(channel)}>
          <Play /> Start a slow task and watch
        </button>
      )}
      <Problem text={(connection.error ?? post.error)?.message ?? post.data?.refused} />
    </section>
  );
}
