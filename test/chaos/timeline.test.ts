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
  report.evidence.asked[0].interventions.push({ type: 'release', at: 1800, about: 'Unknown.' });
  writeFileSync(file, timelineOf(report));
  const browser = await startBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.visit(pathToFileURL(file).href);

  await page.getByText('What happened').click();
  const story = await page.getByRole('listitem').innerText();
  expect(story).toContain(`lost job-1 ${markup}`);
  expect(story).toContain(`0.12 s  node-1  t1 ${markup}`);
  expect(story).toContain('0.50 s  node-2  is granted job-1');
  expect(story).toContain('1.50 s  node-3  merges c3 as m1');
  expect(story).toContain('1.70 s  node-1  deploys m1 to c/staging');
  expect(story).toContain('1.80 s  a person  release: Unknown.');
  expect(await page.getByRole('row').last().innerText()).toMatch(
    /cut off\snode-1\sjob-1, lead\s0.56 s\s0.26 s\s0.31 s/,
  );
  const shown = (title: RegExp) => page.getByRole('group', { name: 'Timeline' }).getByTitle(title).count();
  const titles = [/^job-1/, /^job-1.review/, /^job-1 to c\/staging/, /^merge of c3/, /^release of job-1/];
  expect(await Promise.all(titles.map(shown))).toEqual([7, 2, 1, 1, 1]);
  expect(await browser.leave()).toEqual([]);
});
