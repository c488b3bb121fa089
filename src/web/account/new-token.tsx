import { useState } from 'react';
import type { Scope } from '../../protocol/scopes.ts';
import { Beside, Select, Text } from '../forms/fields.tsx';
import { type Closable, DialogForm } from '../forms/form.tsx';
import { ShownOnce, Verbatim } from '../forms/shown-once.tsx';
import { useForm } from '../forms/use-form.ts';
import { useSession } from '../session/session.tsx';
import { useAccessCall } from './use-access.ts';

const SCOPES: Record<Scope, string> = {
  read: 'Read',
  write: 'Read and post',
  admin: 'Also manage my channels',
  'act-as': 'Post as any person',
};
const TERMS = [
  { value: '', label: 'Never' },
  ...[7, 30, 90, 365].map((days) => ({ value: String(days), label: `In ${days} days` })),
];

export function NewToken({ onClose }: Closable) {
  const { ownsHub } = useSession().me.account;
  const call = useAccessCall();
  const [token, setToken] = useState<string>();
  const form = useForm('token', { name: '', scope: 'read', days: '' }, async ({ name, scope, days }) => {
    const made = await call('createToken', { name, scope: scope as Scope, days: Number(days) || undefined });
    setToken(made.token);
  });
  if (token) {
    return (
      <ShownOnce title="Your token" onClose={onClose}>
        <p>
          Send it as <code>Authorization: Bearer TOKEN</code>. It is not shown again.
        </p>
        <Verbatim text={token} of="the token" />
      </ShownOnce>
    );
  }
  const scopes = Object.entries(SCOPES).filter(([scope]) => ownsHub || scope !== 'act-as');
  return (
    <DialogForm title="Make a token for the API" verb="Make it" form={form} onClose={onClose} staysOpen>
      <Text label="Name" placeholder="release script" {...form.field('name')} />
      <Beside>
        <Select
          label="It may"
          options={scopes.map(([value, label]) => ({ value, label }))}
          {...form.field('scope')}
        />
        <Select label="Expires" options={TERMS} {...form.field('days')} />
      </Beside>
    </DialogForm>
  );
}
