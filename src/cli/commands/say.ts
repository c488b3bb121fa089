import type { Client } from '../../client/client.ts';
import type { Posted } from '../../protocol/api.ts';
import type { Answer, Context } from '../command.ts';
import { hubOf, postOnce } from '../hub.ts';
import { tell } from '../terminal.ts';
import { wrongUsage } from '../values.ts';

async function report(hub: Client, posted: Posted, wait = false): Promise<Answer> {
  const { message, task, steers, refused } = posted;
  const outcome = task ? `, which started task ${task}` : steers ? `, which steers task ${steers}` : '';
  const answer = { value: posted, lines: [`Posted ${message}${refused ? '' : outcome}.`] };
  if (refused) return { ...answer, failure: refused };
  if (!wait) return answer;
  const followed = task ?? steers;
  if (!followed) {
    tell('The message mentions no agent, so there is no task to wait for.');
    return answer;
  }
  tell(...answer.lines);
  const { waitFor } = await import('./wait.ts');
  return waitFor(hub, followed);
}

const textOf = async (typed: string) =>
  typed === '-' ? (await import('../input.ts')).textOrInput(typed) : typed;

export async function edit({ home }: Context, message: string, typed: string): Promise<Answer> {
  const value = await hubOf(home).call('editMessage', { message, text: await textOf(typed) });
  return { value, lines: [`Edited ${value.id}. That starts and steers nothing.`] };
}

export async function say(
  { home }: Context,
  channel: string,
  typed: string,
  options: { replyTo?: string; attach?: string[]; viewOnce?: boolean; wait?: boolean },
): Promise<Answer> {
  const hub = hubOf(home);
  const { attach, viewOnce = false } = options;
  if (viewOnce && !attach) wrongUsage('--view-once is for files. Give one with --attach.');
  const text = await textOf(typed);
  let { replyTo } = options;
  if (replyTo?.startsWith('t')) replyTo = (await hub.call('task', { task: replyTo })).message;
  const attachments =
    attach && (await (await import('./attachments.ts')).upload(hub, channel, attach, viewOnce));
  const posted = await postOnce((key) => hub.call('post', { channel, text, replyTo, attachments, key }));
  return report(hub, posted, options.wait);
}

export async function rerun(
  { home }: Context,
  task: string,
  project: string,
  options: { wait?: boolean },
): Promise<Answer> {
  const hub = hubOf(home);
  return report(hub, await postOnce((key) => hub.call('rerun', { task, project, key })), options.wait);
}

export async function deploy(
  { home }: Context,
  channel: string,
  tag: string,
  target: string,
  options: { wait?: boolean },
): Promise<Answer> {
  const hub = hubOf(home);
  return report(
    hub,
    await postOnce((key) => hub.call('deploy', { channel, tag, target, key })),
    options.wait,
  );
}
