import { GROUPINGS } from '../../rules/usage.ts';
import type { MusterCommand } from '../command.ts';
import { channelName, oneOf, wholeNumber } from '../values.ts';

export function declareUsage(program: MusterCommand): void {
  program
    .command('usage')
    .description('show tokens and cost')
    .argument('[CHANNEL]', "only this channel's", channelName)
    .option('--by <WHAT>', GROUPINGS.join(', '), oneOf(GROUPINGS), 'day')
    .option('--days <N>', 'how far back, today included', wholeNumber(1, 366), 30)
    .examples('muster usage', 'muster usage general --by agent --days 7')
    .runs(() => import('../commands/usage.ts'), 'usage');
}
