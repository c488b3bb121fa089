import { openBrowser } from '../browser.ts';
import type { Answer, Context } from '../command.ts';
import { hubOf } from '../hub.ts';
import { linkFromHere } from '../link.ts';
import { tell } from '../terminal.ts';

export async function invite(
  { home }: Context,
  handle: string,
  { machine, admin, channel: channels }: { machine?: boolean; admin?: boolean; channel?: string[] },
): Promise<Answer> {
  const value = await hubOf(home).call('invite', { handle, machine, admin, channels });
  if (value.link === null)
    return {
      value,
      lines: [`@${handle} is now a member. They have an account already, so they need no link.`],
    };
  const use = machine ? 'On that computer, give it to' : 'Open it in a browser, or give it to';
  tell(`This link signs in as @${handle}, once, within a day. ${use} \`muster join\`.`);
  return { value, lines: [value.link] };
}

export async function open({ home, json }: Context, options: { open: boolean }): Promise<Answer> {
  const hub = hubOf(home);
  const { account } = await hub.call('me', {});
  const value = await hub.call('invite', { handle: account.handle, machine: account.kind === 'machine' });
  if (value.link === null) throw new Error(`The hub gave @${account.handle} no link for itself.`);
  tell(`This link signs in as @${account.handle}, once, within a day.`);
  if (options.open && !json && process.stdout.isTTY) await openBrowser(linkFromHere(home, value.link));
  return { value, lines: [value.link] };
}
