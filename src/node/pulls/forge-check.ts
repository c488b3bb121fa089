import { MINUTE } from '../../protocol/limits.ts';
import type { Pull } from '../../protocol/pull.ts';
import type { Workshop } from '../work.ts';
import type { Folders } from '../workspaces/folders.ts';
import { forgeOf } from './forge-use.ts';

const BELIEVED_FOR = MINUTE / 4;

/** Whether this computer can use a pull request's forge. Asking takes time, so `onAnswer` is called when it is known. */
export function createForgeCheck(shop: Workshop, onAnswer: () => void) {
  const answers = new Map<string, { obstacle: string | null } | 'asking'>();
  return (folders: Folders | null, pull: Pull): { obstacle: string | null } | 'asking' => {
    const key = JSON.stringify([folders?.repositories, pull.repository]);
    if (!answers.has(key)) {
      answers.set(key, 'asking');
      void forgeOf(shop, folders, pull)
        .then((forge) => forge.check())
        .then(
          () => null,
          (error: Error) => error.message,
        )
        .then((obstacle) => {
          const answer = { obstacle };
          answers.set(key, answer);
          setTimeout(() => answers.get(key) === answer && answers.delete(key), BELIEVED_FOR).unref();
          onAnswer();
        });
    }
    const answer = answers.get(key) ?? 'asking';
    // A yes is good for one claim, so that a watcher that has just given up does not claim again.
    if (answer !== 'asking' && answer.obstacle === null) answers.delete(key);
    return answer;
  };
}
