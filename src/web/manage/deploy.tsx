import { Rocket } from 'lucide-react';
import { useState } from 'react';
import { useLocation } from 'wouter';
import { Action } from '../forms/controls.tsx';
import { Row } from '../forms/panel.tsx';
import { messagePath } from '../shell/paths.ts';
import { useHub } from './use-hub.ts';

/** A target that some agent may deploy to. An admin's deploy goes on in the channel, where its card is. */
export function TargetRow(props: { channel: string; tag: string; target: string; mayDeploy: boolean }) {
  const { mayDeploy, ...which } = props;
  const { channel, tag, target } = which;
  const hub = useHub(channel);
  const [, navigate] = useLocation();
  // It stays after a lost answer, so that pressing again deploys once.
  const [key, setKey] = useState(() => crypto.randomUUID());

  async function deploy(): Promise<void> {
    const { message, refused } = await hub('deploy', { ...which, key });
    setKey(crypto.randomUUID());
    if (refused !== null) throw new Error(refused);
    navigate(messagePath(channel, message));
  }
  return (
    <Row
      title={`Deploys to ${target}`}
      lead={<Rocket />}
      controls={
        mayDeploy && (
          <Action
            label="Deploy"
            of={`${tag} to ${target}`}
            look="plain"
            question={{
              title: `Deploy [${tag}] to ${target}?`,
              text: 'It deploys the newest commit of the target’s branch. Its card can cancel it until it starts.',
              yes: 'Deploy',
            }}
            run={deploy}
          />
        )
      }
    />
  );
}
