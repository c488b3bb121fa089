import type { Answer, Context } from '../command.ts';
import { examine } from '../doctor/examine.ts';
import { findingLines, isClear } from '../doctor/finding.ts';

export async function doctor({ home }: Context, channel: string | undefined): Promise<Answer> {
  const { findings } = await examine(home, channel);
  const ok = isClear(findings);
  const work = channel ? `Work from #${channel}` : 'Work';
  return {
    value: { ok, findings },
    lines: [...findingLines(findings), '', ...(ok ? [`${work} reaches this computer.`] : [])],
    failure: ok ? undefined : `${work} would not reach this computer. Mend what is marked ✗, from the top.`,
  };
}
