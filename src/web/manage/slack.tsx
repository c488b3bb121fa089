import { useQuery } from '@tanstack/react-query';
import type { Channel } from '../../protocol/resources.ts';
import type { SlackLink, SlackPerson } from '../../protocol/slack.ts';
import { Text } from '../forms/fields.tsx';
import { InlineForm } from '../forms/form.tsx';
import { Chip, Note, Panel, Row } from '../forms/panel.tsx';
import { useForm } from '../forms/use-form.ts';
import { useSession } from '../session/session.tsx';
import { Problem } from '../ui/problem.tsx';
import { useHub } from './use-hub.ts';

const STATES = {
  pending: <Chip tone="warn">Not confirmed yet</Chip>,
  lapsed: <Chip tone="bad">Lapsed</Chip>,
  linked: <Chip tone="good">Linked</Chip>,
  mapped: <Chip tone="good">Confirmed</Chip>,
};

export function Slack({ channel }: { channel: Channel }) {
  const { client, me } = useSession();
  const { data, error } = useQuery({
    queryKey: ['channel', channel.name, 'slack'],
    queryFn: ({ signal }) => client.call('slack', {}, signal),
  });
  if (!data) return <Problem text={error?.message} />;
  return (
    <>
      <Note text="This takes three steps. The hub’s owner runs the bridge, with `muster slack setup` and `muster slack start`. Each person says who they are in Slack, and an admin links a channel." />
      <Person
        channel={channel.name}
        person={data.people.find(({ handle }) => handle === me.account.handle)}
      />
      <Link channel={channel} link={data.links.find((link) => link.channel === channel.name)} />
    </>
  );
}

function Person({ channel, person }: { channel: string; person: SlackPerson | undefined }) {
  const { handle } = useSession().me.account;
  const hub = useHub(channel);
  const form = useForm('slack user', { slackUser: person?.slackUser ?? '' }, ({ slackUser }) =>
    slackUser.trim() ? hub('mapSlackUser', { handle, slackUser }) : hub('unmapSlackUser', { handle }),
  );
  return (
    <Panel
      title="You in Slack"
      about="What you write there is posted as you. This holds in all your channels."
    >
      {person && <Row title={person.slackUser} code badges={STATES[person.state]} detail={person.next} />}
      <InlineForm form={form}>
        <Text
          label="Member ID"
          code
          placeholder="U0123456789"
          hint={
            person
              ? 'Save it empty to forget it.'
              : 'In Slack, open your profile, then ⋮ and “Copy member ID”.'
          }
          {...form.field('slackUser')}
        />
      </InlineForm>
    </Panel>
  );
}

function Link({ channel: { name: channel, role }, link }: { channel: Channel; link: SlackLink | undefined }) {
  const hub = useHub(channel);
  const form = useForm(`${channel} slack`, { slackChannel: link?.slackChannel ?? '' }, ({ slackChannel }) =>
    slackChannel.trim() ? hub('linkSlack', { channel, slackChannel }) : hub('unlinkSlack', { channel }),
  );
  return (
    <Panel
      title="Linked channel"
      about="A mention there starts a task here, and its card appears in the thread."
    >
      {link ? (
        <Row title={link.slackChannel} code badges={STATES[link.state]} detail={link.next} />
      ) : (
        <Row title="Not linked" />
      )}
      {role === 'admin' && (
        <InlineForm form={form}>
          <Text
            label="Slack channel"
            code
            placeholder="C0123456789"
            hint={link ? 'Save it empty to end the link.' : 'Its link or its ID.'}
            {...form.field('slackChannel')}
          />
        </InlineForm>
      )}
    </Panel>
  );
}
