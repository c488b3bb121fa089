import type { MusterCommand } from '../command.ts';
import { wrongUsage } from '../values.ts';

const pageAddress = (text: string) =>
  URL.canParse(text) && /^https?:$/.test(new URL(text).protocol)
    ? new URL(text).href
    : wrongUsage('Give an address that starts with https:// or http://.');

export function declareInspect(program: MusterCommand): void {
  program
    .command('inspect')
    .description('watch the state chart of a task, channel or agent')
    .argument('[ID]', 'a task, a channel or an agent (default: the newest task)')
    .option('--stately', 'use the XState inspector at stately.ai, which gets no names or texts')
    .option('--stately-url <URL>', 'the same, with an XState inspector at this address', pageAddress)
    .option('--no-open', 'only print the link')
    .examples('muster inspect', 'muster inspect general', 'muster inspect t0123456789abcd --stately')
    .runs(() => import('../commands/inspect.ts'), 'inspect');
}
