import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { createScratch, INSTALLED } from '../support/processes.ts';

it(
  'shares a task, mends a failed check, confirms, merges and hands the deploy off',
  { timeout: 330_000 },
  async ({ onTestFinished }) => {
    const scratch = createScratch(INSTALLED);
    onTestFinished(scratch.close);
    const { code, stdout, stderr } = await scratch
      .installation('visitor', { TMPDIR: scratch.dir })
      .exec(['demo', '--exit', '--json']);
    expect({ code, stderr }).toMatchObject({ code: 0 });

    const { state, pullRequest, cards } = JSON.parse(stdout);
    expect([state, pullRequest.state]).toEqual(['done', 'merged']);
    expect(cards.map((card) => [card.role, card.agentName, card.state])).toEqual([
      ['lead', 'app/laptop', 'done'],
      ['share', 'docs/desktop', 'done'],
      ['watch', 'ops/server', 'done'],
      ['watch', expect.stringMatching(/^(app|docs)\//), 'done'],
      ['deploy', 'ops/server', 'done'],
    ]);
    const head = pullRequest.head.slice(0, 8);
    expect(cards[2].milestones).toEqual([
      'The check command ended with 1',
      expect.stringMatching(/^Read the log: README.md:\d+: the example says 250, but gives 750$/),
      "Committed: Correct the README's example",
      'The check command passed',
      `Approved ${head}`,
      `Merged ${head}`,
    ]);
    expect(cards[3].milestones).toEqual([`Approved ${head}`]);
    expect(cards[4].result).toBe(`Deployed ${head} to staging.`);
    for (const { result, notes } of cards.slice(0, 4))
      expect([result, notes]).toEqual([expect.stringContaining('scripted'), []]);
    expect(stderr).toContain('@on-call The deploy to staging was handed to ops/server.');
    expect(readdirSync(scratch.dir).filter((name) => name.startsWith('muster-demo-'))).toEqual([]);
  },
);
