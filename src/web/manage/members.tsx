import { useQueryClient } from '@tanstack/react-query';
import { Bot } from 'lucide-react';
import { useLocation } from 'wouter';
import type { Channel } from '../../protocol/resources.ts';
import { Action, Remove } from '../forms/controls.tsx';
import { Opens } from '../forms/form.tsx';
import { Chip, Empty, Panel, Row } from '../forms/panel.tsx';
import { useSession } from '../session/session.tsx';
import { Avatar } from '../ui/avatar.tsx';
import { Invite } from './invite.tsx';
import { useHub } from './use-hub.ts';

export function Members({ channel }: { channel: Channel }) {
  const rows = (kind: 'person' | 'machine') =>
    channel.members
      .filter((member) => member.kind === kind)
      .map((member) => <Member key={member.handle} channel={channel} {...member} />);
  const machines = rows('machine');
  return (
    <>
      <Panel
        title="People"
        about="Members read the channel and ask for work. Admins also change these settings, merge and deploy."
        action={
          channel.role === 'admin' && (
            <Opens label="Invite a person">
              {(onClose) => <Invite channel={channel} onClose={onClose} />}
            </Opens>
          )
        }
      >
        {rows('person')}
      </Panel>
      <Panel
        title="Machine accounts"
        about="Computers run under these. Any member may bring one of their own."
        action={
          <Opens label="Invite a computer">
            {(onClose) => <Invite channel={channel} machine onClose={onClose} />}
          </Opens>
        }
      >
        {machines.length > 0 ? (
          machines
        ) : (
          <Empty
            icon={Bot}
            title="No machine account yet"
            text="An invite makes one, and gives the command for that computer."
          />
        )}
      </Panel>
    </>
  );
}

function Member({ channel, handle, kind, role }: { channel: Channel } & Channel['members'][number]) {
  const { client, me } = useSession();
  const hub = useHub(channel.name);
  const queries = useQueryClient();
  const [, navigate] = useLocation();
  const which = { channel: channel.name, handle };
  const isMe = handle === me.account.handle;
  const mayChange = channel.role === 'admin';
  const computers = [...channel.roster, ...channel.offers].filter(({ account }) => account === handle);

  async function leave(): Promise<void> {
    await client.call('removeMember', which);
    await queries.invalidateQueries({ queryKey: ['me'] });
    navigate('/');
  }
  return (
    <Row
      title={handle}
      lead={<Avatar name={handle} agent={kind === 'machine'} />}
      badges={
        <>
          {role === 'admin' && <Chip tone="busy">Admin</Chip>}
          {isMe && <Chip>You</Chip>}
        </>
      }
      detail={computers.length > 0 && <bdi>{computers.map(({ displayName }) => displayName).join(', ')}</bdi>}
      controls={
        <>
          {mayChange && kind === 'person' && (
            <Action
              label={role === 'admin' ? 'Make member' : 'Make admin'}
              of={handle}
              question={
                isMe
                  ? {
                      title: 'Stop being an admin?',
                      text: 'Only another admin can undo that.',
                      yes: 'Step down',
                    }
                  : undefined
              }
              run={() => hub('setMember', { ...which, role: role === 'admin' ? 'member' : 'admin' })}
            />
          )}
          {isMe && (
            <Action
              label="Leave"
              question={{
                title: `Leave #${channel.name}?`,
                text: 'Your computers leave with you. Only an admin can bring you back.',
                yes: 'Leave',
              }}
              run={leave}
            />
          )}
          {mayChange && !isMe && (
            <Remove
              of={handle}
              loses={
                kind === 'person'
                  ? `They can no longer read #${channel.name}, and their computers leave with them.`
                  : 'Its computers leave the roster, and their work here goes to other agents.'
              }
              run={() => hub('removeMember', which)}
            />
          )}
        </>
      }
    />
  );
}
