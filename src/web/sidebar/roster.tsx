import type { Agent, Channel } from '../../protocol/resources.ts';
import { conditionOf, mentionOf } from '../channel/agents.ts';
import { ChartLink } from '../inspector/link.tsx';
import { useCall } from '../session/use-call.ts';
import { Avatar } from '../ui/avatar.tsx';
import { Problem } from '../ui/problem.tsx';
import { Prose } from '../ui/prose.tsx';

export function Roster({ channel, onInsert }: { channel: Channel; onInsert: (text: string) => void }) {
  const { roster, offers } = channel;
  return (
    <>
      <section aria-label="Agents">
        <h2>Agents</h2>
        {roster.length === 0 && <p className="sidebar-empty">None yet</p>}
        {roster.map((agent) => {
          const { tone, label } = conditionOf(agent);
          const mention = mentionOf(agent, channel);
          return (
            <div key={agent.agent} className="with-chart-link">
              <button
                type="button"
                className="entry"
                title={[`@${agent.name}`, ...agent.profiles, ...agent.tools].join(' · ')}
                onClick={() => onInsert(`${mention} `)}
              >
                <span className="presence" data-tone={tone}>
                  <Avatar name={agent.name} agent />
                </span>
                <span className="entry-lines">
                  <bdi className="clip">{agent.displayName}</bdi>
                  <small className="clip">{mention}</small>
                  <small data-tone={tone}>{label}</small>
                </span>
              </button>
              <ChartLink actor={`agent.${agent.agent}`} of={agent.displayName} />
              {agent.unable && agent.health === 'online' && (
                <p className="entry-problem">
                  <Prose text={agent.unable} />
                </p>
              )}
            </div>
          );
        })}
      </section>
      {offers.length > 0 && (
        <section aria-label="Offers to serve">
          <h2>Offers to serve</h2>
          {offers.map((agent) => (
            <Offer key={agent.agent} agent={agent} channel={channel} />
          ))}
        </section>
      )}
    </>
  );
}

function Offer({ agent, channel }: { agent: Agent; channel: Channel }) {
  const { mutate, isPending, error } = useCall('addToRoster');
  return (
    <>
      <div className="entry">
        <Avatar name={agent.name} agent />
        <span className="entry-lines">
          <bdi className="clip">{agent.displayName}</bdi>
          <small className="clip">@{agent.name}</small>
          {channel.role !== 'admin' && <small>Waiting for an admin</small>}
        </span>
        {channel.role === 'admin' && (
          <button
            type="button"
            className="button"
            aria-label={`Add ${agent.name}`}
            disabled={isPending}
            onClick={() => mutate({ channel: channel.name, agent: agent.agent })}
          >
            Add
          </button>
        )}
      </div>
      <Problem text={error?.message} />
    </>
  );
}
