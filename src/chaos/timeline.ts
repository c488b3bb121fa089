// A run as one HTML page, with no script and nothing to fetch.

import { html, raw } from 'hono/html';
import type { Struck } from './campaign.ts';
import type { Violation } from './case.ts';
import type { Evidence } from './evidence.ts';
import { FAULTS } from './faults.ts';
import { figuresOf, handOverOf, seconds } from './figures.ts';
import { jobOf } from './parts.ts';
import type { Said } from './site.ts';
import { STYLE } from './timeline-style.ts';
import type { EngineRun } from './witness.ts';

const PIXELS_PER_SECOND = 12;
const VIOLATIONS_TOLD = 50;
const LEGEND = {
  fault: 'fault',
  answered: 'lead or share',
  fix: 'fix',
  review: 'review',
  deploy: 'deploy',
  cut: 'ended before its answer',
  blamed: 'of a task with a violation',
  'dot push': 'push',
  'dot merge': 'merge',
  'dot person': 'a person merges, releases or retries',
};

interface Report {
  /** The command that runs the same plan again. */
  command: string;
  counts: Record<string, number>;
  evidence: Evidence;
  violations: Violation[];
  /** What hubs and nodes printed. */
  output: Said[];
}

/** Gives each span the first row in which it overlaps no other. */
function stacked<Span extends { from: number; to: number | null }>(spans: Span[]) {
  const ends: number[] = [];
  return spans.map((span) => {
    const free = ends.findIndex((end) => end <= span.from);
    const row = free < 0 ? ends.length : free;
    ends[row] = span.to ?? Infinity;
    return { span, row };
  });
}

/** All that is known of one job, in order. */
function storyOf({ evidence, output }: Report, job: string): Said[] {
  const asked = evidence.asked.find((each) => each.job.name === job);
  const task = asked?.task ?? job;
  const pushes = evidence.pushes.filter(({ branch }) => branch.includes(task));
  const isOwn = ({ part }: { part: string }) => jobOf(part) === job;
  const nameOf = (agent: string) =>
    Object.keys(evidence.agents).find((name) => evidence.agents[name] === agent) ?? agent;
  return [
    ...output.filter(({ text }) => text.includes(task)),
    ...evidence.tenures
      .filter(isOwn)
      .map(({ at, agent, part }) => ({ at, who: nameOf(agent), text: `is granted ${part}` })),
    ...pushes.map(({ at, computer, commit }) => ({ at, who: computer, text: `pushes ${commit}` })),
    ...evidence.merges
      .filter(({ head }) => pushes.some(({ commit }) => commit === head))
      .map(({ at, computer, head, commit }) => ({ at, who: computer, text: `merges ${head} as ${commit}` })),
    ...evidence.deploys
      .filter((run) => run.task === task)
      .map(({ from, computer, commit, part }) => ({
        at: from,
        who: computer,
        text: `deploys ${commit} to ${part}`,
      })),
    ...(asked?.interventions ?? []).map(({ at, type, about }) => ({
      at,
      who: 'a person',
      text: `${type}: ${about}`,
    })),
    ...evidence.engines
      .filter(isOwn)
      .flatMap(({ computer: who, part, session, from, heard, answers }) => [
        { at: from, who, text: `runs an engine on ${part}, session ${session}` },
        ...heard.map(({ at, text }) => ({ at, who, text: `its engine hears ${text}` })),
        ...answers.map(({ at, text }) => ({ at, who, text: `its engine gives ${text}` })),
      ]),
  ].sort((a, b) => a.at - b.at);
}

export function timelineOf(report: Report): string {
  const { evidence, violations, counts, command } = report;
  const { asked, pushes, merges } = evidence;
  const engines = [...evidence.engines, ...evidence.deploys].sort((a, b) => a.from - b.from);
  const jobs = new Map(asked.map(({ task, job }) => [task, job.name]));
  const faults = evidence.faults.toSorted((a, b) => a.from - b.from);
  const start = asked[0]?.at ?? 0;
  const end =
    [...faults, ...engines].reduce((last, { from, to }) => Math.max(last, to ?? from), start) + 1000;
  const percent = (milliseconds: number) => `${((100 * milliseconds) / (end - start)).toFixed(3)}%`;
  const place = (from: number, to: number | null) =>
    `left:${percent(from - start)};width:${percent((to ?? end) - from)}`;
  const when = (at: number) => seconds(at - start);
  const blamed = new Set(violations.map(({ job }) => job));

  const faultBar = ({ kind, target, job, stage, from, to }: Struck) =>
    html`<b
      class="fault"
      style="${place(from, to)}"
      title="${kind}: ${target}, during the ${stage} of ${job}, ${when(from)} to ${when(to)}"
      >${kind}</b
    >`;

  function engineBar({ span, row }: { span: EngineRun; row: number }) {
    const { part, task, from, to, answers } = span;
    const job = task ? jobs.get(task) : jobOf(part);
    const duty = task ? 'deploy' : (/\.(fix|review)$/.exec(part)?.[1] ?? 'answered');
    const look = job && blamed.has(job) ? 'blamed' : answers.length > 0 ? duty : 'cut';
    return html`<i
      class="${look}"
      style="${place(from, to)};--row:${row}"
      title="${task ? `${job} to ${part}` : part}, from ${when(from)}"
    ></i>`;
  }

  const mark = (look: string, at: number, what: string) =>
    html`<i class="dot ${look}" style="left:${percent(at - start)}" title="${what}, at ${when(at)}"></i>`;

  function lane(name: string, own: Struck[]) {
    const bars = stacked(engines.filter(({ computer }) => computer === name));
    const rows = bars.reduce((most, { row }) => Math.max(most, row + 1), 0);
    const isOwn = ({ computer }: { computer: string }) => computer === name;
    const marks = [
      ...pushes.filter(isOwn).map(({ at, branch }) => mark('push', at, branch)),
      ...merges.filter(isOwn).map(({ at, head }) => mark('merge', at, `merge of ${head}`)),
      ...(name === 'people' ? asked : []).flatMap(({ job, interventions }) =>
        interventions.map(({ at, type }) => mark('person', at, `${type} of ${job.name}`)),
      ),
    ];
    return html`<div class="lane">
      <span>${name}</span>
      <div style="--rows:${rows}">${own.map(faultBar)}${bars.map(engineBar)}${marks}</div>
    </div>`;
  }

  const computers = Object.keys(evidence.agents)
    .filter((name) => engines.some(({ computer }) => computer === name))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  const ticks = Array.from({ length: Math.ceil((end - start - 3000) / 10_000) }, (_, index) => index * 10);

  const violationItem = ({ kind, job, text }: Violation) => {
    const story =
      job === null
        ? []
        : storyOf(report, job).map((said) => `${when(said.at).padStart(8)}  ${said.who}  ${said.text}\n`);
    return html`<li>
      <b>${kind}</b> ${job} ${text}
      ${
        story.length > 0
          ? html`<details>
              <summary>What happened</summary>
              <pre>${story}</pre>
            </details>`
          : ''
      }
    </li>`;
  };

  function faultRow(fault: Struck) {
    const handOver = handOverOf(evidence, fault);
    const cells = [
      when(fault.from),
      fault.kind,
      fault.target,
      `${fault.job}, ${fault.stage}`,
      seconds(fault.to - fault.from),
    ];
    const times = handOver ? [handOver.granted, handOver.working].map(seconds) : ['', ''];
    return html`<tr>
      ${[...cells, ...times].map((cell) => html`<td>${cell}</td>`)}
    </tr>`;
  }

  const verdict = violations.length === 0 ? 'Nothing was lost, doubled or stuck' : 'Muster broke a promise';
  const page = html`<!doctype html>
    <html lang="en">
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <meta http-equiv="content-security-policy" content="default-src 'none'; style-src 'unsafe-inline'" />
      <title>${verdict} · Muster chaos</title>
      <style>${raw(STYLE)}</style>
      <h1 class="${violations.length === 0 ? 'good' : 'bad'}">${verdict}</h1>
      <p><code>${command}</code></p>
      <div class="counts">
        ${Object.entries(counts).map(([name, count]) => html`<div class="${violations.some(({ kind }) => kind === name) ? 'bad' : ''}"><b>${count}</b>${name}</div>`)}
      </div>
      <dl>
        ${figuresOf(evidence).map(
          ([label, value]) =>
            html`<dt>${label}</dt>
              <dd>${value}</dd>`,
        )}
      </dl>
      ${
        violations.length > 0
          ? html`<h2>Violations</h2>
              <ul>
                ${violations.slice(0, VIOLATIONS_TOLD).map(violationItem)}
              </ul>`
          : ''
      }
      <h2>Timeline</h2>
      <p class="legend">
        ${Object.entries(LEGEND).map(([look, meaning]) => html`<span><i class="${look}"></i>${meaning}</span> `)}
      </p>
      <div class="chart" tabindex="0" role="group" aria-label="Timeline">
        <div
          style="min-width:${Math.round(((end - start) / 1000) * PIXELS_PER_SECOND)}px;--tick:${percent(10_000)}"
        >
          <div class="lane axis">
            <span></span>
            <div>
              ${ticks.map((tick) => html`<small style="left:${percent(tick * 1000)}">${tick} s</small>`)}
            </div>
          </div>
          ${lane(
            'servers',
            faults.filter(({ kind }) => FAULTS[kind].scope !== 'computer'),
          )}
          ${lane('people', [])}
          ${computers.map((name) =>
            lane(
              name,
              faults.filter(({ target }) => target === name || target === 'everything'),
            ),
          )}
        </div>
      </div>
      <h2>Faults</h2>
      <table>
        <tr>
          ${['At', 'Fault', 'Struck', 'During', 'Lasted', 'Successor granted', 'Successor at work'].map((title) => html`<th>${title}</th>`)}
        </tr>
        ${faults.map(faultRow)}
      </table>
    </html>`;
  // No value in it is a promise.
  return (page as string).toString();
}
