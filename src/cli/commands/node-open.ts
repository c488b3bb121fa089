import { issuePageLink } from '../../node/page/access.ts';
import { isLocked } from '../../system/lock.ts';
import { openBrowser } from '../browser.ts';
import type { Answer, Context } from '../command.ts';
import { tell } from '../terminal.ts';

export async function open({ home, json }: Context, options: { open: boolean }): Promise<Answer> {
  if (!(await isLocked(home.node.lock)))
    throw new Error('The node serves that page, and is not running. Run `muster node start` or `muster up`.');
  const link = await issuePageLink(home);
  tell("This link opens this computer's settings, once, within an hour.");
  // The browser gets a link of its own, so that the printed one still works.
  if (options.open && !json && process.stdout.isTTY) await openBrowser(await issuePageLink(home));
  return { value: { link }, lines: [link] };
}
