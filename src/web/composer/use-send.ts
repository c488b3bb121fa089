import { useMutation } from '@tanstack/react-query';
import { recall } from '../attachments/stash.ts';
import { useSession } from '../session/session.tsx';
import { afterSending, attemptAt, type DraftFile, useDraftControl } from './draft.ts';

const PATIENCE = 30_000;

/** Sends the channel's draft, which stays until the hub has it, also if the reader moves on meanwhile. */
export function useSend(channel: string) {
  const { client } = useSession();
  const draft = useDraftControl(channel);

  async function upload({ key, name, viewOnce }: DraftFile): Promise<string> {
    const file = await recall(key);
    if (!file) throw new Error(`This browser no longer has ${name}. Remove it, and attach it again.`);
    return (await client.upload({ channel, name, viewOnce }, file)).id;
  }

  return useMutation({
    async mutationFn() {
      const attempt = attemptAt(draft.get(), crypto.randomUUID());
      draft.update(() => ({ attempt }));
      const { text, replyTo, key, files } = attempt;
      const attachments = [];
      for (const file of files) attachments.push(await upload(file));
      const { refused } = await client.call(
        'post',
        { channel, text, replyTo: replyTo ?? undefined, key, attachments },
        AbortSignal.timeout(PATIENCE),
      );
      draft.update((current) => afterSending(current, attempt));
      // The channel is told of a refused task, but only the sender of a reply that steered nothing.
      return { refused: replyTo && refused };
    },
  });
}
