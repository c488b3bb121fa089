import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { LIMITS } from '../../src/protocol/limits.ts';
import { EVENTS_PATH } from '../../src/protocol/routes.ts';
import { createRepository } from '../../test/support/repository.ts';
import { enrolClients, HOLD, startClients } from '../clients.ts';
import { type Figure, inLanes, median, numbers, type Part, rate, sample, timed } from '../figures.ts';
import { addChannels, type Muster, type Run, startMuster, withTasks } from '../muster.ts';
import type { Stage } from '../stage.ts';

type Chores = Record<string, () => unknown>;

const general = 'general';

/** Fills a hub with inputs of this scale, and gives what to time on it. The names say the sizes at ten times. */
async function choresOf(stage: Stage, muster: Muster, run: Run, scale: number): Promise<Chores> {
  const { api, owner } = muster;
  const tenths = (size: number) => Math.floor((size * scale) / 10);
  const command =
    (...args: string[]) =>
    () =>
      owner.json(...args);

  const chore = (words: string, kib: number) => async () => {
    const outcome = await run(`@agent ${words} ${kib} KiB`);
    if (outcome.kib !== kib) throw new Error(`The engine did not ${words} ${kib} KiB.`);
    return outcome;
  };

  const repository = createRepository(path.join(owner.userHome, 'project'), { 'README.md': 'A project.\n' });
  await owner.json('node', 'grant', repository);
  await api.call('addProject', { channel: general, tag: 'core', dirs: [repository] });
  const change = chore('[core] write', tenths(2000));
  const { task: changed } = await change();

  const [channel = '', chat = ''] = await addChannels(api, 2);
  await startClients(stage, await enrolClients(muster, 'client', [channel], tenths(50)));
  await rate(tenths(50), 1, () => run('@client/client-0 go', { channel }));
  for (const number of numbers(tenths(20)))
    await api.call('addProject', { channel, tag: `project-${number}` });
  const { task, message: replyTo } = await api.call('post', { channel, text: `@client/client-0 ${HOLD}` });
  const reply = () => api.call('post', { channel, replyTo, text: 'One more thing, while you are at it.' });
  await rate(tenths(150), 1, reply);

  const text = 'Some **words** with `code`, and [a link](https://example.com).\n'.repeat(tenths(1000));
  const long = () => api.call('post', { channel: chat, text });
  await rate(50, 1, long);
  const file = path.join(owner.userHome, 'file');
  writeFileSync(file, randomBytes(tenths(LIMITS.attachmentBytes)));

  return {
    'posting a message of 62 KiB': long,
    'a page of 50 such messages': () => api.call('messages', { channel: chat }),
    'searching them': () => api.call('search', { query: 'words', channel: chat }),
    'muster log, of them': command('log', chat),
    'muster say, with 25 MiB attached': command('say', chat, 'A file', '--attach', file),
    'posted to done, with a diff of 2 MiB': change,
    'reading that diff': () => api.call('diff', { task: changed }),
    'muster task diff, of it': command('task', 'diff', changed),
    'posted to done, with an engine that thinks 10 MiB': chore('think', tenths(10_240)),
    'a channel with 50 agents and 20 projects': () => api.call('channel', { channel }),
    'its prospects': () => api.call('prospects', { channel }),
    'changing a setting of it': () => api.call('setChannel', { channel, instruction: String(Math.random()) }),
    'posted to done, offered to the 50': () => run('@anyone go', { channel }),
    'muster channel show, of it': command('channel', 'show', channel),
    'muster doctor, on it': () => owner.exec(['doctor', channel]),
    'muster agent list, of the 50': command('agent', 'list'),
    'the audit trail of all that': () => api.call('audit', { limit: 500 }),
    'a list of 50 tasks': () => api.call('tasks', { channel }),
    'muster task list, of them': command('task', 'list', channel),
    'replying to a task that has 150 replies': reply,
    "that task's steps": () => api.call('steps', { actor: `task.${task}`, limit: 500 }),
    'muster task show, of it': command('task', 'show', String(task)),
    async 'posting 62 KiB twenty times, while 20 readers of the feed read nothing'() {
      const stalled = await inLanes(numbers(tenths(20)), 1, () =>
        api.request('GET', EVENTS_PATH, { channel: chat, after: 0 }),
      );
      await rate(20, 1, long);
      for (const { body } of stalled) await body?.cancel();
    },
  };
}

/** Routes and commands on inputs of ten times the usual size, against the usual. The two take turns. */
export const inputs: Part = async (stage, { samples }) => {
  const [small, large] = [await startMuster(stage, 'usual'), await startMuster(stage, 'tenfold')];
  return withTasks(small, (runOnSmall) =>
    withTasks(large, async (runOnLarge) => {
      const usual = await choresOf(stage, small, runOnSmall, 1);
      const tenfold = await choresOf(stage, large, runOnLarge, 10);
      // More would pass a task's limit of replies.
      const count = Math.min(20, Math.ceil(samples / 10));
      return inLanes(Object.entries(tenfold), 1, async ([name, chore]): Promise<Figure> => {
        const turns = await sample(count, async () => ({
          few: await timed(() => usual[name]?.()),
          many: await timed(chore),
        }));
        const against = { name: 'a tenth of that', value: median(turns.map(({ few }) => few)) };
        return { name, value: median(turns.map(({ many }) => many)), unit: 'ms', against };
      });
    }),
  );
};
