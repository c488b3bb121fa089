import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { follow } from '../../src/client/feed.ts';
import { enrolClients, startClients } from '../clients.ts';
import { numbers, type Part, ranks, sample, steadily } from '../figures.ts';
import { addChannels, startMuster, withTasks } from '../muster.ts';

const BUSY = { messages: 50, tasks: 5, readers: 10 };
const PAUSE = 100;

/** Dispatch in a quiet channel, while another has many messages, tasks and readers, against an idle hub's. */
export const busy: Part = async (stage, { samples }) => {
  const muster = await startMuster(stage, 'owner');
  const { api } = muster;
  const [channel = ''] = await addChannels(api, 1);
  await startClients(stage, await enrolClients(muster, 'client', [channel], 4));
  const leaving = new AbortController();
  stage.defer(() => leaving.abort());
  setMaxListeners(0, leaving.signal);
  for (const _ of numbers(BUSY.readers)) void follow(api, { channel, signal: leaving.signal, onEvent() {} });

  return withTasks(muster, async (run) => {
    const quiet = () =>
      sample(samples, async () => (await sleep(PAUSE).then(() => run('@agent go'))).dispatch);
    const alone = await quiet();
    const beside = quiet();
    const [times] = await Promise.all([
      beside,
      steadily(BUSY.messages, beside, (number) => api.call('post', { channel, text: `Message ${number}` })),
      steadily(BUSY.tasks, beside, () => run('@anyone go', { channel })),
    ]);
    return ranks('posted to engine started, beside a busy channel', times, { name: 'alone', times: alone });
  });
};
