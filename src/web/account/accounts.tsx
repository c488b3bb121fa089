import { Bot, Globe, KeyRound, Laptop } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Device } from '../../protocol/resources.ts';
import { Action } from '../forms/controls.tsx';
import { Opens } from '../forms/form.tsx';
import { Chip, Note, Panel, Row } from '../forms/panel.tsx';
import { useSession } from '../session/session.tsx';
import { Avatar } from '../ui/avatar.tsx';
import { Moment } from '../ui/moment.tsx';
import { Problem } from '../ui/problem.tsx';
import { FreshLink } from './fresh-link.tsx';
import { NewToken } from './new-token.tsx';
import { type ManagedAccount, useAccounts, useAccessCall } from './use-access.ts';

const BROWSER = /^browser /;

export function MyDevices() {
  const { handle } = useSession().me.account;
  return (
    <>
      <Accounts
        title="Where you are signed in"
        about="A new link signs in a phone or another browser. A token is for scripts."
        action={<Opens label="Make a token">{(onClose) => <NewToken onClose={onClose} />}</Opens>}
        which={(account) => account.handle === handle}
      />
      <Accounts
        title="Your computers"
        about="The machine accounts that you own, with their agents."
        which={({ owner }) => owner === handle}
      />
      <Note text="A computer’s engines, keys and folders are set on that computer. `muster node open` there opens its settings." />
    </>
  );
}

export const AllAccounts = () => (
  <>
    <Accounts
      title="People"
      about="A link signs in as that person."
      which={({ kind }) => kind === 'person'}
    />
    <Accounts
      title="Machine accounts"
      about="Computers run under these."
      which={({ kind }) => kind === 'machine'}
    />
  </>
);

function Accounts({
  which,
  ...panel
}: {
  title: string;
  about: string;
  action?: ReactNode;
  which: (account: ManagedAccount) => boolean;
}) {
  const { data, error } = useAccounts();
  const accounts = data?.filter(which).toSorted((a, b) => Number(a.revoked) - Number(b.revoked));
  if (!accounts) return <Problem text={error?.message} />;
  return (
    <Panel {...panel}>
      {accounts.length === 0 && <Row title="None yet" detail="Invite a computer under Manage channel." />}
      {accounts.map((account) => (
        <AccountRow key={account.handle} {...account} />
      ))}
    </Panel>
  );
}

function AccountRow({ handle, kind, owner, ownsHub, revoked, devices, agents }: ManagedAccount) {
  const isMe = handle === useSession().me.account.handle;
  const revoke = useAccessCall();
  const isMachine = kind === 'machine';
  const question = {
    title: `Revoke @${handle} for good?`,
    text: `${isMachine ? 'Its computers are' : 'They and their computers are'} signed out at once, and leave every channel. This cannot be undone.`,
    yes: 'Revoke',
  };
  return (
    <Row
      title={handle}
      lead={<Avatar name={handle} agent={isMachine} />}
      badges={revoked ? <Chip tone="bad">Revoked</Chip> : ownsHub && <Chip tone="busy">Owns the hub</Chip>}
      detail={owner && `Owned by ${owner}`}
      controls={
        !revoked && (
          <>
            <Opens label="New link" of={`for ${handle}`}>
              {(onClose) => <FreshLink handle={handle} machine={isMachine} onClose={onClose} />}
            </Opens>
            {!ownsHub && !isMe && (
              <Action
                label="Revoke"
                of={handle}
                question={question}
                run={() => revoke('revokeAccount', { handle })}
              />
            )}
          </>
        )
      }
    >
      {!revoked && devices.length + agents.length > 0 && (
        <div className="panel-box">
          {agents.map((agent) => (
            <AgentRow key={agent.agent} {...agent} />
          ))}
          {devices.map((device) => (
            <DeviceRow key={device.id} {...device} />
          ))}
        </div>
      )}
    </Row>
  );
}

function AgentRow({ agent, name, displayName, state, serves }: ManagedAccount['agents'][number]) {
  const revoke = useAccessCall();
  return (
    <Row
      title={displayName}
      lead={<Bot />}
      badges={
        state === 'online' ? (
          <Chip tone="good">Online</Chip>
        ) : (
          <Chip>{state === 'gone' ? 'No longer registers' : 'Offline'}</Chip>
        )
      }
      detail={[`@${name}`, ...serves.map((channel) => `#${channel}`)].join(' · ')}
      controls={
        <Action
          label="Revoke"
          of={name}
          question={{
            title: `Revoke @${name} for good?`,
            text: 'It is signed out and leaves every roster, and its work goes to other agents.',
            yes: 'Revoke',
          }}
          run={() => revoke('revokeAgent', { agent })}
        />
      }
    />
  );
}

function DeviceRow({ id, name, signedInAt, current, scope, expiresAt }: Device) {
  const revoke = useAccessCall();
  const title = name.replace(BROWSER, '');
  return (
    <Row
      title={title}
      lead={scope ? <KeyRound /> : BROWSER.test(name) ? <Globe /> : <Laptop />}
      badges={scope ? <Chip>Token: {scope}</Chip> : current && <Chip tone="good">This browser</Chip>}
      detail={
        <>
          Since <Moment at={signedInAt} />
          {expiresAt && (
            <>
              {' '}
              until <Moment at={expiresAt} />
            </>
          )}{' '}
          · <code>{id}</code>
        </>
      }
      controls={
        !current && (
          <Action
            label="Sign out"
            of={id}
            question={{
              title: `Sign ${title} out?`,
              text: scope
                ? 'Whatever uses this token stops working.'
                : 'It will need a new link to come back.',
              yes: 'Sign it out',
            }}
            run={() => revoke('revokeDevice', { device: id })}
          />
        )
      }
    />
  );
}
