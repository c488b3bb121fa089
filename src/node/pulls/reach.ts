import { MINUTE } from '../../protocol/limits.ts';
import type { Pull } from '../../protocol/pull.ts';
import type { Workshop } from '../work.ts';
import type { Folders } from '../workspaces/folders.ts';
import { forgeOf } from './forge-use.ts';

const BELIEVED_FOR = MINUTE / 4;

/** Whether this computer can use a pull request's forge. Asking takes time, so `onAnswer` is called when it is known. */
export function createReach(shop: Workshop, onAnswer: () => void) {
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
          answers.set(key, { obstacle });
          setTimeout(() => answers.delete(key), BELIEVED_FOR).unref();
          onAnswer();
        });
    }
    return answers.get(key) ?? 'asking';
  };
}
