import type { Channel } from '../../protocol/resources.ts';
import { Text } from '../forms/fields.tsx';
import { InlineForm } from '../forms/form.tsx';
import { Note, Panel, Row } from '../forms/panel.tsx';
import { useForm } from '../forms/use-form.ts';
import { CopyButton } from '../ui/command.tsx';
import { useHub } from './use-hub.ts';

/** For admins alone. */
export function NotifyUrl({ channel: { name, notifyUrl } }: { channel: Channel }) {
  const hub = useHub(name);
  const form = useForm(`${name} notify URL`, { notifyUrl: notifyUrl?.url ?? '' }, (all) =>
    hub('setChannel', { channel: name, notifyUrl: all.notifyUrl.trim() || null }, () => 'notifyUrl'),
  );
  return (
    <Panel
      title="Notification URL"
      about="Each of those mentions is posted there too, to reach someone who has no Muster tab open."
    >
      {notifyUrl?.problem && <Note tone="warn" text={notifyUrl.problem} />}
      {notifyUrl && (
        <Row
          title="Signing secret"
          detail="With it, the receiver can check that a post is from this hub."
          controls={<CopyButton text={notifyUrl.secret} of="the signing secret" />}
        />
      )}
      <InlineForm form={form}>
        <Text
          label="Address"
          code
          placeholder="https://alerts.example.com/muster"
          {...form.field('notifyUrl')}
        />
      </InlineForm>
    </Panel>
  );
}
