import { execFile } from 'node:child_process';
import { SECOND } from '../protocol/limits.ts';
import { oneLine, shorten } from '../rules/shorten.ts';
import type { Settings } from './settings.ts';

/** `news` is shown to an owner who wants all, and a task that waits for `approval` to every owner. */
export type Urgency = 'news' | 'error' | 'approval';

const SHOWN: Record<Settings['notifications'], Urgency[]> = {
  off: ['approval'],
  errors: ['approval', 'error'],
  all: ['approval', 'error', 'news'],
};
const TITLES: Record<Urgency, string> = {
  news: 'Muster',
  error: 'Muster has a problem',
  approval: 'Muster waits for your yes',
};
const MARKUP: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '\\': '\\\\' };
/** Beyond this many at once, only approvals are shown. The activity log has the rest. */
const MOST_AT_ONCE = 3;

export const NOTIFIER = process.platform === 'darwin' ? 'osascript' : 'notify-send';

function argumentsFor(urgency: Urgency, text: string): string[] {
  if (NOTIFIER === 'osascript') {
    const script = [
      'on run argv',
      'display notification (item 2 of argv) with title (item 1 of argv)',
      'end run',
    ];
    return [...script.flatMap((line) => ['-e', line]), TITLES[urgency], text];
  }
  // notify-send reads backslash escapes in a body, and the desktop then reads markup.
  const body = text.replace(/[&<>\\]/g, (character) => String(MARKUP[character]));
  return [
    '--app-name=Muster',
    `--urgency=${urgency === 'approval' ? 'critical' : 'normal'}`,
    '--',
    TITLES[urgency],
    body,
  ];
}

/** Shows lines of the activity log on this computer's desktop. `onFailure` hears of the first in a row that cannot be. */
export function createDesktop(setting: () => Settings['notifications'], onFailure: (why: string) => void) {
  let [showing, failing] = [0, false];
  return (urgency: Urgency, text: string): void => {
    if (!SHOWN[setting()].includes(urgency) || (showing >= MOST_AT_ONCE && urgency !== 'approval')) return;
    showing++;
    execFile(
      NOTIFIER,
      argumentsFor(urgency, shorten(text.replaceAll('\0', ''), 400)),
      { timeout: 10 * SECOND },
      (error, _, said) => {
        showing--;
        const why =
          error?.code === 'ENOENT'
            ? `${NOTIFIER} is not installed.`
            : oneLine(said, 200) || 'The desktop does not answer.';
        if (error && !failing) onFailure(why);
        failing = error !== null;
      },
    );
  };
}
