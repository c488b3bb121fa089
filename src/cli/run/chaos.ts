import { randomInt } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { createCampaign } from '../../chaos/campaign.ts';
import { check } from '../../chaos/checks.ts';
import { startCluster } from '../../chaos/cluster.ts';
import { gatherEvidence } from '../../chaos/evidence.ts';
import { FAULT_KINDS } from '../../chaos/faults.ts';
import { figuresOf, seconds } from '../../chaos/figures.ts';
import { makePlan, type Size } from '../../chaos/plan.ts';
import { timelineOf } from '../../chaos/timeline.ts';
import { createWorkload } from '../../chaos/workload.ts';
import { makePrivateFolder } from '../../system/json-file.ts';
import { openBrowser } from '../browser.ts';
import type { Answer, Context } from '../command.ts';
import { facts, styled, tell } from '../terminal.ts';
import { wrongUsage } from '../values.ts';
import { inForeground, type Lifetime } from './lifetime.ts';

const PROGRESS_INTERVAL = 10_000;
const USUAL = { tasks: 60, agents: 5 };

type Options = Partial<Size> & { inspect?: boolean };

function sizeOf(options: Options): Size {
  const { seed = randomInt(1_000_000), agents = USUAL.agents } = options;
  const tasks = options.tasks ?? Math.max(USUAL.tasks, options.faults ?? 0);
  const faults = options.faults ?? Math.min(FAULT_KINDS.length, tasks);
  if (faults > tasks)
    wrongUsage(`Each fault strikes a task of its own. Give --tasks ${faults} or more, or fewer faults.`);
  return { seed, tasks, agents, faults };
}

async function runAndJudge(
  { home, json }: Context,
  size: Size,
  inspect: boolean,
  lifetime: Lifetime,
): Promise<Answer> {
  const command = ['muster chaos', ...Object.entries(size).map(([name, value]) => `--${name} ${value}`)].join(
    ' ',
  );
  const timeline = path.join(home.root, 'chaos', `seed-${size.seed}.html`);
  makePrivateFolder(path.dirname(timeline));
  const plan = makePlan(size);
  tell(
    styled('bold', command),
    `Starting 3 bus servers, 2 hubs and ${size.agents} nodes, which are thrown away at the end…`,
  );
  const cluster = await startCluster({
    ...plan,
    atEnd: (ending) => lifetime.atEnd(ending),
    onProgress: tell,
  });
  if (inspect) {
    tell(`Watch it live: ${await cluster.signInLink()}`);
    if (process.stdout.isTTY) await openBrowser(await cluster.signInLink());
  }

  const began = performance.now();
  const progress = (news = '') => {
    const clock = seconds(performance.now() - began).padStart(8);
    tell([
      styled(
        'dim',
        `${clock}  tasks ${workload.ended()}/${size.tasks}  faults ${campaign.struck.length}/${size.faults}`,
      ),
      news,
    ]);
    ticker.refresh();
  };
  const ticker = setInterval(progress, PROGRESS_INTERVAL);
  lifetime.atEnd(() => clearInterval(ticker));
  const workload = createWorkload(cluster);
  const campaign = createCampaign(cluster, workload, ({ kind, target, stage }) =>
    progress(`  ${kind}: ${target}, during a ${stage}`),
  );
  await campaign.run(plan);
  progress('  checking');
  const evidence = await gatherEvidence(cluster, workload, campaign, plan.channels);

  const violations = check(evidence);
  const tally = (kind: string) => violations.filter((each) => each.kind === kind).length;
  const [lost, doubled, stuck] = [tally('lost'), tally('doubled'), tally('stuck')];
  const counts = { tasks: workload.ended(), faults: evidence.faults.length, lost, doubled, stuck };
  writeFileSync(timeline, timelineOf({ command, counts, evidence, violations, output: cluster.site.output }));
  const summary = `${counts.tasks} tasks, ${counts.faults} faults: ${lost} lost, ${doubled} doubled, ${stuck} stuck.`;
  const lines = [
    ...violations.map(({ kind, job, text }) => [
      styled('red', `${kind} `),
      job === null ? text : `${job}: ${text}`,
    ]),
    styled(violations.length === 0 ? 'green' : 'red', summary),
    ...facts([...figuresOf(evidence), ['Timeline', timeline]]),
  ];
  if (json) tell(...lines);
  const failure =
    violations.length > 0
      ? `The checker found violations. To run the same plan again: ${command}`
      : undefined;
  return { value: counts, lines, failure };
}

export async function chaos(context: Context, options: Options): Promise<Answer> {
  const size = sizeOf(options);
  if (process.platform !== 'linux')
    throw new Error('A fault run needs the sandbox, which exists only for Linux.');
  let answer: Answer | undefined;
  await inForeground(async (lifetime) => {
    answer = await runAndJudge(context, size, options.inspect ?? false, lifetime);
  });
  if (!answer) throw new Error('The run was interrupted, so nothing was judged. Its cluster is gone.');
  return answer;
}
