const said = (at: number, ...texts: string[]) => texts.map((text) => ({ at, text }));
const files = () => ['job-1/job-1-1', 'job-1/job-1.a-1'];

/** One task with a share and two replies. Its lead is cut off, answers meanwhile, and is succeeded. */
export const soundEvidence = () => ({
  asked: [
    { job: { name: 'job-1', pieces: 1, stopped: false }, at: 0, task: 't1', replies: ['reply-1', 'reply-2'] },
  ],
  confirmed: [{ text: 'job-1', ids: ['m1', 'm1'] }],
  faults: [
    { kind: 'cut off', target: 'node-1', job: 'job-1', from: 240, to: 800, succeededAt: 550, missed: [] },
  ],
  absences: [{ computer: 'node-1', how: 'unreachable', from: 240, to: 800 }],
  agents: { 'node-1': 'a1', 'node-2': 'a2', 'twin-1': 'a1' },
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
  ],
  pushes: [{ at: 650, computer: 'node-2', commit: 'c2', branch: 'muster/t1' }],
  branches: [{ name: 'muster/t1', commit: 'c2', files: files(), written: files() }],
  crashes: [],
  leftovers: [],
  messages: [{ id: 'm1', text: 'job-1' }],
  tasks: [
    {
      id: 't1',
      title: 'job-1',
      state: 'done',
      result: 'answer-new',
      branch: { place: 'remote', commit: 'c2' },
      cards: [{ role: 'share', state: 'done', title: 'job-1.a pieces=1', result: 'answer-share' }],
    },
  ],
  tenures: [
    { part: 'job-1', agent: 'a1', at: 100 },
    { part: 'job-1.a', agent: 'a2', at: 210 },
    { part: 'job-1', agent: 'a2', at: 500 },
  ],
});
