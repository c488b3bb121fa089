import { LIMITS } from '../protocol/limits.ts';
import { oneLine, shorten } from '../rules/shorten.ts';
import { randomId } from '../system/ids.ts';
import type { Hold } from './hold.ts';
import type { JobFile } from './job-file.ts';
import { createLiveStream } from './live.ts';
import { mask } from './masking.ts';
import { createOutbox } from './outbox.ts';
import type { Workshop } from './work.ts';

const NOTE_CHARACTERS = 1000;

/** All that a job tells the hub. Text passes through `safe` on its way, which masks it and then bounds it. */
export function createReporter(
  { link, log, secrets: nodeSecrets }: Pick<Workshop, 'link' | 'log' | 'secrets'>,
  file: JobFile,
  hold: Hold,
) {
  const { state } = file;
  const outbox = createOutbox(file, hold, ({ message }) =>
    log(state.task, `Its reports cannot be saved: ${message}`),
  );
  const token = randomId(32);
  const secrets = () => [...nodeSecrets(), token];
  const safe = (text: string, most = NOTE_CHARACTERS) => shorten(mask(text, secrets()), most);
  const live = createLiveStream((activity) => link.show({ part: hold.part, activity }), secrets);

  const reporter = {
    /** For this session's calls to the node's tools. */
    token,
    safe,
    add: outbox.add,
    flush: outbox.flush,
    settled: outbox.settled,
    show: live.add,
    onMilestone: () => {},
    note: (text: string) => outbox.add({ type: 'note', text: safe(text) }),
    milestone(text: string): void {
      const line = oneLine(safe(text, Infinity), LIMITS.milestoneCharacters);
      if (line === '' || line === state.milestones.at(-1)) return;
      state.milestones = [...state.milestones, line].slice(-LIMITS.milestones);
      outbox.add({ type: 'milestone', text: line });
      reporter.onMilestone();
    },
    close(): void {
      live.close();
      outbox.close();
    },
  };
  return reporter;
}

export type Reporter = ReturnType<typeof createReporter>;
