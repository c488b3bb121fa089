import { randomBytes } from 'node:crypto';
import { open } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '../../src/protocol/limits.ts';
import { type Figure, median, medianTime, type Part, sample, timed } from '../figures.ts';
import { startMuster, withTasks } from '../muster.ts';

const channel = 'general';

async function writeSynced(file: string, bytes: Buffer): Promise<void> {
  const handle = await open(file, 'w');
  await handle.writeFile(bytes);
  await handle.sync();
  await handle.close();
}

/** Attachments, context, schedules and the doctor, each on a small and a large input. */
export const chat: Part = async (scratch, { samples }) => {
  const muster = await startMuster(scratch, 'owner');
  const { api, owner } = muster;
  const few = Math.ceil(samples / 8);
  const figures: Figure[] = [];
  const add = (name: string, value: number, against?: Figure['against']) =>
    figures.push({ name, value, unit: 'ms', against });

  const taskTime = (text: string, more = {}) =>
    withTasks(muster, async (run) =>
      median(await sample(few, () => sleep(200).then(() => timed(() => run(text, more))))),
    );
  const plain = { name: 'in an empty channel', value: await taskTime('@agent go') };

  let attachment = '';
  for (const [label, size] of [
    ['100 KiB', 100 * 1024],
    ['25 MiB', LIMITS.attachmentBytes],
  ] as const) {
    const bytes = randomBytes(size);
    const against = {
      name: 'one synced write',
      value: await medianTime(few, () => writeSynced(path.join(scratch.dir, 'floor'), bytes)),
    };
    const upload = async () => (attachment = (await api.upload({ channel, name: 'file' }, bytes)).id);
    add(`uploading ${label}`, await medianTime(few, upload), against);
    add(`downloading ${label}`, await medianTime(few, () => api.download({ attachment })), against);
    add(
      `posted to done, with ${label} attached`,
      await taskTime('@agent go', { attachments: [attachment] }),
      plain,
    );
  }

  const long = () =>
    api.call('post', { channel, text: randomBytes(LIMITS.messageBytes / 2).toString('hex') });
  for (let posted = 0; posted < LIMITS.contextMessages; posted++) await long();
  add(
    'posted to done, replying among messages of 64 KiB',
    await taskTime('@agent go', { replyTo: (await long()).message }),
    plain,
  );

  const nodeAlone = {
    name: 'muster channel list',
    value: await medianTime(few, () => owner.json('channel', 'list')),
  };
  for (let number = 1; number <= LIMITS.schedules; number++)
    await api.call('addSchedule', {
      channel,
      name: `job-${number}`,
      every: '2weeks',
      at: '9am',
      zone: 'Australia/Lord_Howe',
      text: 'go',
    });
  add(
    '20 schedules with their next runs, by HTTP',
    await medianTime(samples, () => api.call('schedules', { channel })),
  );
  add(
    'muster schedule list, of 20',
    await medianTime(few, () => owner.json('schedule', 'list', channel)),
    nodeAlone,
  );
  add('muster doctor', await medianTime(few, () => owner.exec(['doctor'])), nodeAlone);
  return figures;
};
