import type { MusterCommand } from '../command.ts';
import { channelName, each, id, oneOf, plainName, projectTag, wholeNumber } from '../values.ts';

const posting = () => import('../commands/say.ts');
const reading = () => import('../commands/log.ts');
const tasks = () => import('../commands/task.ts');

export const WAIT = 'follow the task until it ends or needs a person';

export function declareChat(program: MusterCommand): void {
  program
    .command('say')
    .description('post a message, which may start or steer a task')
    .argument('<CHANNEL>', 'the channel', channelName)
    .argument('<TEXT>', 'the message, in quotes; - reads standard input')
    .option('--reply-to <MESSAGE>', 'the message, card or task that this answers', id)
    .option('--attach <FILE>', 'a file to go with it, repeatable', each(String))
    .option('--view-once', 'each person can open the files once, and no agent ever')
    .option('--wait', WAIT)
    .examples(
      'muster say general "@build why does this fail?" --attach build.log',
      'muster say general "@build [core] fix the failing test" --wait',
      'muster say general "keep the public API as it is" --reply-to t0123456789abcd',
      'muster say general - < request.md',
    )
    .runs(posting, 'say');

  program
    .command('log')
    .description("show a channel's messages")
    .argument('<CHANNEL>', 'the channel', channelName)
    .option('-f, --follow', 'go on with new and changed messages')
    .option('-n, --limit <N>', 'how many of the newest', wholeNumber(1), 50)
    .option('--unread', 'only those that you have not read, which are then marked as read')
    .examples('muster log general', 'muster log general --follow --json')
    .runs(reading, 'log');

  program
    .command('search')
    .description('find messages and cards by their words, newest first')
    .argument('<QUERY>', 'words, "a phrase" or the start of a word with *')
    .option('--channel <NAME>', 'only in this channel', channelName)
    .option('-n, --limit <N>', 'how many', wholeNumber(1), 20)
    .examples('muster search "flaky login*" --channel general')
    .runs(reading, 'search');

  program
    .command('edit')
    .description('change the text of a message of yours, which starts nothing')
    .argument('<MESSAGE>', 'the message', id)
    .argument('<TEXT>', 'its new text; - reads standard input')
    .examples('muster edit m0123456789abcd "the login page, I meant"')
    .runs(posting, 'edit');

  program
    .command('download')
    .description('save an attachment')
    .argument('<ATTACHMENT>', 'as `muster log` shows it', id)
    .argument('<FILE>', 'a new file, or - for standard output')
    .option('--once', 'use up your one opening of a view-once attachment')
    .examples('muster download f0123456789abcd build.log')
    .runs(() => import('../commands/attachments.ts'), 'download');
}

export function declareTask(program: MusterCommand): void {
  const task = program
    .command('task')
    .description('list, show, stop, retry and merge tasks')
    .examples('muster task list', 'muster task stop t0123456789abcd');

  task
    .command('list')
    .description('list tasks, newest first, finished ones too')
    .argument('[CHANNEL]', 'only this channel', channelName)
    .option('-n, --limit <N>', 'only so many', wholeNumber(1))
    .option('--only <WHICH>', 'unfinished, or needs-me', oneOf(['unfinished', 'needs-me']))
    .examples('muster task list', 'muster task list general --limit 5', 'muster task list --only needs-me')
    .runs(tasks, 'list');

  const about = (name: string, description: string, rest = '') =>
    task
      .command(name)
      .description(description)
      .argument('<ID>', 'the task, as `muster task list` shows it', id)
      .examples(`muster task ${name} t0123456789abcd${rest}`);

  about('show', 'show a task and its cards').runs(tasks, 'show');
  about('diff', "print a task's change as a patch", ' | git apply').runs(tasks, 'diff');
  about('stop', 'stop a task and its parts; a pull request stays open')
    .option('--force', 'also end a deploy that is running')
    .runs(tasks, 'stop');
  about('retry', 'retry a task that failed, was stopped or needs a person').runs(tasks, 'retry');
  about('widen', 'offer a waiting task to the whole roster').runs(tasks, 'widen');
  about('rerun', 'ask for the same again, in a project', ' core --wait')
    .argument('<TAG>', 'the project', projectTag)
    .option('--wait', WAIT)
    .runs(posting, 'rerun');

  about('follow-up', 'open a follow-up that was written down, or that the channel refused', ' 1')
    .argument('<NUMBER>', 'as `muster task show` lists it', wholeNumber(1))
    .runs(tasks, 'sendFollowUp');
  const COMMIT = ['--commit <ID>', 'only if the head is still this commit, given in full', id] as const;
  about('merge', "have a node merge a task's pull request")
    .option(...COMMIT)
    .runs(tasks, 'merge');
  about('confirm', "vouch for a watcher's own fixes")
    .option(...COMMIT)
    .runs(tasks, 'confirmFixes');
  about('cancel-deploy', "cancel a task's deploys that have not started")
    .option('--target <NAME>', 'only this one', plainName)
    .runs(tasks, 'cancelDeploy');
  about('release', 'free the target of a deploy whose outcome is unknown').runs(tasks, 'release');

  program
    .command('deploy')
    .description("deploy the head of a project's branch")
    .argument('<CHANNEL>', 'the channel', channelName)
    .argument('<TAG>', 'the project', projectTag)
    .argument('<TARGET>', 'a target that an agent on the roster has', plainName)
    .option('--wait', WAIT)
    .examples('muster deploy general core staging --wait')
    .runs(posting, 'deploy');
}
