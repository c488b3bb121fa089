import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it, onTestFinished } from 'vitest';
import { timelineOf } from '../../src/chaos/timeline.ts';
import { startBrowser } from '../support/browser.ts';
import { tempFolder } from '../support/cluster.ts';
import { soundEvidence } from './evidence.ts';

it('shows faults, hand-overs and what led to a violation, with text as text', async () => {
  const markup = '"><img src=x><b>bold</b>';
  const file = path.join(tempFolder(), 'timeline.html');
  const report = {
    command: 'muster chaos',
    counts: { lost: 1 },
    evidence: soundEvidence(),
    violations: [{ kind: 'lost', job: 'job-1', text: markup }],
    output: [{ at: 120, who: 'node-1', text: `t1 ${markup}` }],
  };
  writeFileSync(file, timelineOf(report));
  const browser = await startBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.visit(pathToFileURL(file).href);

  await page.getByText('What happened').click();
  const story = await page.getByRole('listitem').innerText();
  expect(story).toContain(`lost job-1 ${markup}`);
  expect(story).toContain(`0.12 s  node-1  t1 ${markup}`);
  expect(story).toContain('0.50 s  node-2  is granted job-1');
  expect(await page.getByRole('row').last().innerText()).toMatch(
    /cut off\snode-1\sjob-1\s0.56 s\s0.26 s\s0.31 s/,
  );
  expect(
    await page
      .getByRole('group', { name: 'Timeline' })
      .getByTitle(/^job-1/)
      .count(),
  ).toBe(3);
  expect(await browser.leave()).toEqual([]);
});
