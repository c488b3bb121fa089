import { Bot, Power } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Agent, Channel } from '../../protocol/resources.ts';
import { conditionOf } from '../channel/agents.ts';
import { Action, Remove, Switch } from '../forms/controls.tsx';
import { Text, Ticks } from '../forms/fields.tsx';
import { InlineForm, Opens } from '../forms/form.tsx';
import { Chip, Empty, Facts, Note, Panel, Row } from '../forms/panel.tsx';
import { useForm } from '../forms/use-form.ts';
import { ChartLink } from '../inspector/link.tsx';
import { Avatar } from '../ui/avatar.tsx';
import { Invite } from './invite.tsx';
import { NotifyUrl } from './notify-url.tsx';
import { useHub } from './use-hub.ts';

export function Agents({ channel }: { channel: Channel }) {
  const { name, roster, offers, enabled } = channel;
  const hub = useHub(name);
  const isAdmin = channel.role === 'admin';
  return (
    <>
      <Panel title="Switch">
        <Row
          title="Agents work in this channel"
          lead={<Power />}
          detail="While it is off nothing new starts, and everything can be set up."
          controls={
            <Switch
              label="Agents work in this channel"
              value={enabled}
              disabled={!isAdmin}
              onChange={(on) => hub('setChannel', { channel: name, enabled: on })}
            />
          }
        />
      </Panel>
      {offers.length > 0 && (
        <Panel
          title="Offers to serve"
          about="Their owners have agreed. They get work once they are on the roster."
        >
          {offers.map((agent) => (
            <AgentRow key={agent.agent} agent={agent}>
              {isAdmin ? (
                <Action
                  label="Add"
                  of={agent.name}
                  look="primary"
                  run={() => hub('addToRoster', { channel: name, agent: agent.agent })}
                />
              ) : (
                <Chip>Waiting for an admin</Chip>
              )}
            </AgentRow>
          ))}
        </Panel>
      )}
      <Panel
        title="Roster"
        about="An agent works here while it is on the roster and its owner has it serve the channel."
        action={
          <Opens label="Invite a computer">
            {(onClose) => <Invite channel={channel} machine onClose={onClose} />}
          </Opens>
        }
      >
        {roster.length === 0 && (
          <Empty
            icon={Bot}
            title="No agent is on the roster"
            text={`Invite a computer, or have the owner of one switch on #${name} in its settings. It then appears here as an offer.`}
          />
        )}
        {roster.map((agent) => (
          <AgentRow key={agent.agent} agent={agent}>
            <ChartLink actor={`agent.${agent.agent}`} of={agent.name} />
            {isAdmin && (
              <Remove
                of={agent.name}
                loses={`It gets no more work in #${name}, and what it is doing here goes to another agent.`}
                run={() => hub('removeFromRoster', { channel: name, agent: agent.agent })}
              />
            )}
          </AgentRow>
        ))}
      </Panel>
      <NotifyList channel={channel} />
      {isAdmin && <NotifyUrl channel={channel} />}
      <Lease channel={channel} />
    </>
  );
}

const chips = (names: string[]) =>
  names.length > 0 && (
    <span className="manage-chips">
      {names.map((name) => (
        <Chip key={name}>{name}</Chip>
      ))}
    </span>
  );

function AgentRow({ agent, children }: { agent: Agent; children: ReactNode }) {
  const { name, displayName, health, unable, load, slots, profiles, tools } = agent;
  const { tone, label } = conditionOf(agent);
  return (
    <Row
      title={displayName}
      lead={<Avatar name={name} agent />}
      badges={<Chip tone={tone}>{label}</Chip>}
      detail={`@${name}`}
      controls={children}
    >
      <Facts
        rows={[
          ['Load', health === 'online' && `${load} of ${slots} at once`],
          ['Profiles', chips(profiles)],
          ['Tools', chips(tools)],
        ]}
      />
      {unable && health === 'online' && <Note tone="warn" text={unable} />}
    </Row>
  );
}

function NotifyList({ channel }: { channel: Channel }) {
  const { name, notify, members } = channel;
  const hub = useHub(name);
  const form = useForm(`${name} notify`, { notify }, (all) => hub('setChannel', { channel: name, ...all }));
  const people = members.filter(({ kind }) => kind === 'person').map(({ handle }) => handle);
  return (
    <Panel title="Notify list" about="Mentioned on every deploy hand-off, and whenever work needs a person.">
      {notify.length === 0 && <Note text="The notify list is empty, so the channel’s admins stand in." />}
      {channel.role === 'admin' ? (
        <InlineForm form={form}>
          <Ticks label="People to mention" options={people} {...form.field('notify')} />
        </InlineForm>
      ) : (
        notify.map((handle) => <Row key={handle} title={handle} lead={<Avatar name={handle} />} />)
      )}
    </Panel>
  );
}

function Lease({ channel }: { channel: Channel }) {
  const { name, leaseSeconds } = channel;
  const hub = useHub(name);
  // What is no number is sent as 0, for which the hub names the range.
  const form = useForm(`${name} lease`, { leaseSeconds: String(leaseSeconds) }, (all) =>
    hub('setChannel', {
      channel: name,
      leaseSeconds: Number(all.leaseSeconds.replace(/s[a-z]*\s*$/i, '')) || 0,
    }),
  );
  return (
    <Panel
      title="Lease"
      about="How long an agent that has gone silent keeps its task, before another is offered it."
    >
      {channel.role === 'admin' ? (
        <InlineForm form={form}>
          <Text
            label="Seconds"
            inputMode="numeric"
            hint="From 15 to 3600. Longer suits laptops on unsteady networks, and makes hand-overs slower."
            {...form.field('leaseSeconds')}
          />
        </InlineForm>
      ) : (
        <Row title={`${leaseSeconds} seconds`} />
      )}
    </Panel>
  );
}
