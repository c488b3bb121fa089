const said = (at: number, ...texts: string[]) => texts.map((text) => ({ at, text }));
const files = () => ['job-1/job-1-1', 'job-1/job-1.a-1'];

export const ran = (computer: string, part: string, from: number, more = {}) => ({
  computer,
  part,
  session: `${part} ${from}`,
  from,
  to: from + 50,
  heard: [],
  answers: said(from + 40, `answer-${from}`),
  ...more,
});

/**
 * One task with a share and two replies. Its lead is cut off, answers meanwhile, and is succeeded. A watcher
 * fixes its check, the author confirms that, and after the merge it is deployed.
 */
export const soundEvidence = () => ({
  asked: [
    {
      job: {
        name: 'job-1',
        origin: 'message',
        channel: 'c',
        pieces: 1,
        stopped: false,
        flawed: true,
        deploys: true,
      },
      at: 0,
      task: 't1',
      replies: ['reply-1', 'reply-2'],
      interventions: [],
    },
  ],
  confirmed: [{ text: 'job-1', ids: ['m1', 'm1'] }],
  faults: [
    {
      kind: 'cut off',
      target: 'node-1',
      job: 'job-1',
      stage: 'lead',
      from: 240,
      to: 800,
      succeededAt: 550,
      missed: [],
    },
  ],
  absences: [{ computer: 'node-1', how: 'unreachable', from: 240, to: 800 }],
  agents: { 'node-1': 'a1', 'node-2': 'a2', 'node-3': 'a3', 'twin-1': 'a1' },
  deployers: ['node-1'],
  engines: [
    {
      computer: 'node-1',
      part: 'job-1',
      session: 'first',
      from: 150,
      to: 260,
      heard: said(200, 'reply-1'),
      answers: said(250, 'answer-old'),
    },
    {
      computer: 'node-2',
      part: 'job-1.a',
      session: 'share',
      from: 220,
      to: 310,
      heard: [],
      answers: said(300, 'answer-share'),
    },
    {
      computer: 'node-2',
      part: 'job-1',
      session: 'successor',
      from: 550,
      to: 610,
      heard: said(550, 'reply-1', 'reply-2', 'answer-share'),
      answers: said(600, 'answer-new'),
    },
    ran('node-3', 'job-1.fix', 1000, { session: 'fix' }),
    ran('node-3', 'job-1.review', 1200, { commit: 'c3' }),
    ran('node-2', 'job-1.review', 1400, { commit: 'c3' }),
  ],
  deploys: [ran('node-1', 'c/staging', 1700, { task: 't1', commit: 'm1' })],
  pushes: [
    { at: 650, computer: 'node-2', commit: 'c2', branch: 'muster/t1' },
    { at: 1100, computer: 'node-3', commit: 'c3', branch: 'muster/t1' },
  ],
  merges: [{ at: 1500, computer: 'node-3', commit: 'm1', head: 'c3' }],
  baseFiles: files(),
  branches: [
    {
      name: 'muster/t1',
      commit: 'c3',
      files: files(),
      sessions: ['successor', 'share', 'fix'],
      written: files(),
    },
  ],
  crashes: [],
  leftovers: [],
  messages: [{ id: 'm1', text: 'job-1' }],
  tasks: [
    {
      id: 't1',
      title: 'job-1',
      state: 'done',
      result: 'answer-new',
      pullRequest: { head: 'c3' },
      cards: [{ role: 'share', state: 'done', title: 'job-1.a pieces=1', result: 'answer-share' }],
    },
  ],
  tenures: [
    { part: 'job-1', agent: 'a1', at: 100 },
    { part: 'job-1.a', agent: 'a2', at: 210 },
    { part: 'job-1', agent: 'a2', at: 500 },
    { part: 'job-1.watch', agent: 'a3', at: 700 },
    { part: 'job-1.confirmation-1', agent: 'a2', at: 1300 },
    { part: 'job-1.deploy-1', agent: 'a1', at: 1600 },
  ],
});
