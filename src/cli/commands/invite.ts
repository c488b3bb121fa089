import type { Answer, Context } from '../command.ts';
import { hubOf } from '../hub.ts';
import { tell } from '../terminal.ts';

export async function invite(
  { home }: Context,
  handle: string,
  { machine, admin, channel: channels }: { machine?: boolean; admin?: boolean; channel?: string[] },
): Promise<Answer> {
  const value = await hubOf(home).call('invite', { handle, machine, admin, channels });
  const use = machine ? 'On that computer, give it to' : 'Open it in a browser, or give it to';
  tell(`This link signs in as @${handle}, once, within a day. ${use} \`muster join\`.`);
  return { value, lines: [value.link] };
}

export async function open({ home, json }: Context, options: { open: boolean }): Promise<Answer> {
  const hub = hubOf(home);
  const { account } = await hub.call('me', {});
  const value = await hub.call('invite', { handle: account.handle, machine: account.kind === 'machine' });
  tell(`This link signs in as @${account.handle}, once, within a day.`);
  if (options.open && !json && process.stdout.isTTY) {
    const { default: openBrowser } = await import('open');
    // The link is printed in any case, so a computer with no browser loses nothing.
    await openBrowser(value.link).then(
      (browser) => browser.on('error', () => {}),
      () => {},
    );
  }
  return { value, lines: [value.link] };
}
