import { useState } from 'react';
import type { Channel } from '../../protocol/resources.ts';
import { Text, Tick } from '../forms/fields.tsx';
import { type Closable, DialogForm } from '../forms/form.tsx';
import { ShownOnce, Verbatim } from '../forms/shown-once.tsx';
import { useForm } from '../forms/use-form.ts';
import { Command } from '../ui/command.tsx';
import { useHub } from './use-hub.ts';

interface Invited {
  handle: string;
  link: string | null;
}

export function Invite({
  channel,
  machine = false,
  onClose,
}: Closable & { channel: Channel; machine?: boolean }) {
  const hub = useHub(channel.name);
  const [invited, setInvited] = useState<Invited | null>(null);
  const form = useForm(`${channel.name} invite ${machine}`, { handle: '', admin: false }, async (all) => {
    const { link } = await hub('invite', { ...all, machine, channels: [channel.name] }, () => 'handle');
    setInvited({ handle: all.handle.trim().replace(/^@/, '').toLowerCase(), link });
  });
  if (invited) {
    return (
      <ShownOnce title={`@${invited.handle} is a member of #${channel.name}`} onClose={onClose}>
        <NextSteps {...invited} machine={machine} />
      </ShownOnce>
    );
  }
  return (
    <DialogForm
      title={machine ? 'Invite a computer' : 'Invite a person'}
      verb="Invite"
      form={form}
      onClose={onClose}
      staysOpen
    >
      <Text
        label={machine ? 'Machine account' : 'Handle'}
        placeholder={machine ? 'build' : undefined}
        hint={
          machine
            ? 'What people mention it by. A new one is yours, and one of yours can have several computers.'
            : 'A new one makes an account. Someone who has one is just added.'
        }
        {...form.field('handle')}
      />
      {!machine && <Tick label="As an admin" {...form.field('admin')} />}
    </DialogForm>
  );
}

export function NextSteps({ handle, link, machine }: Invited & { machine: boolean }) {
  if (link === null) return <p>The account was there already, so it needs no link.</p>;
  const isLocal = ['127.0.0.1', 'localhost'].includes(new URL(link).hostname);
  const reach = isLocal && (
    <p className="faint">
      This hub is served to its own computer alone. For others, start it with{' '}
      <code>muster up --listen :4600</code>.
    </p>
  );
  if (machine) {
    return (
      <>
        <p>Run these on that computer. The link works once, within a day.</p>
        <Command text={`muster join '${link}' --serve`} />
        <Command text="muster node start" />
        <p>
          The second prints a link to that computer’s settings. An admin then adds its offer to the roster.
        </p>
        {reach}
      </>
    );
  }
  return (
    <>
      <p>This link signs in as @{handle}, once, within a day, and is not shown again.</p>
      <Verbatim text={link} of="the link" />
      {reach}
    </>
  );
}
