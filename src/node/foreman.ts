import type { NodeAct } from '../protocol/events.ts';
import { splitAddress } from '../protocol/ids.ts';
import { SECOND } from '../protocol/limits.ts';
import type { Grant } from '../protocol/wanted.ts';
import { shorten } from '../rules/shorten.ts';
import { createBell } from '../system/bell.ts';
import { coalesce } from '../system/coalesce.ts';
import type { Home } from '../system/home.ts';
import { admitWork } from './admission.ts';
import { createApprovals } from './approvals.ts';
import { ASK_AGAIN, createClaims, isWatch } from './claims.ts';
import { clearDeploy } from './deploying.ts';
import { createHold, type Hold } from './hold.ts';
import { blankJob, isDelivered, type JobFile, jobFile, readJobFiles } from './job-file.ts';
import { runJob } from './job.ts';
import { mask } from './masking.ts';
import { discardLeftover } from './pulls/at-commit.ts';
import { createLookouts } from './pulls/lookouts.ts';
import { type Move, reconcile } from './reconcile.ts';
import { createReserve } from './reserve.ts';
import { keepTranscript } from './transcripts.ts';
import { GiveUp, type Workshop } from './work.ts';
import { clearAway } from './wrap-up.ts';

/** How long a clean stop waits for the hub to take the work back. A last checkpoint can need the longer time. */
const PARTING = { outOfReach: 2 * SECOND, most: 10 * SECOND };

interface Job {
  file: JobFile;
  run?: { hold: Hold; stop: AbortController };
  retiring?: boolean;
}

interface ForemanOptions {
  home: Home;
  shop: Workshop;
  /** Why no new work can be taken, apart from slots. */
  unable(): string | null;
  /** The jobs have changed. `files` says whether a workspace was among them. */
  onChange(files: boolean): void;
}

/** Makes what runs on this computer agree with what the hub wants, within what the owner allows. */
export function createForeman(options: ForemanOptions) {
  const { home, shop } = options;
  const { link, workspaces, slots, log } = shop;
  const jobs = new Map<string, Job>(
    readJobFiles(home.node.sessions).map((file) => [file.state.part, { file }]),
  );
  const ended = createBell();
  const closing = new AbortController();
  let parting = false;
  const lookouts = createLookouts(home, shop);
  const approvals = createApprovals(shop);
  const claims = createClaims({ ...options, jobs, approvals, wake: () => void wake() });
  const reserve = createReserve(() => void wake());

  const running = () => [...jobs.values()].flatMap(({ run }) => run ?? []);

  const isStillOurs = ({ part, epoch }: Grant) =>
    link.state.wanted?.leases.some((each) => each.part === part && each.epoch === epoch);

  async function start(grant: Grant): Promise<void> {
    const { part, task, epoch, reported } = grant;
    const admitted = await claims.admission(grant, jobs.has(part) ? null : approvals.why(grant));
    const job = jobs.get(part) ?? { file: jobFile(home.node.sessions, blankJob(part, task)) };
    const { state } = job.file;
    log(
      task,
      state.epoch === epoch
        ? 'Went on with it after a restart.'
        : `Took it, in #${grant.channel}: ${grant.title}`,
      'news',
    );
    const unconfirmed =
      state.epoch === epoch ? state.outbox.reports.slice(Math.max(0, reported + 1 - state.outbox.first)) : [];
    if (state.epoch !== epoch) Object.assign(state, { ending: null, checkpoint: null });
    Object.assign(state, {
      task,
      epoch,
      runs: [link.boot],
      place: `${grant.channel} ${grant.project?.tag ?? ''}`,
      outbox: { first: reported + 1, reports: unconfirmed },
    });

    const run = {
      hold: createHold(link, grant, (why) => log(task, `The hub does not take its reports: ${why}`)),
      stop: new AbortController(),
    };
    if ('folders' in admitted) state.folders ??= admitted.folders;
    else run.stop.abort(new GiveUp('withdrawn', admitted.refusal));
    if (closing.signal.aborted) run.stop.abort(closing.signal.reason);
    jobs.set(part, Object.assign(job, { run }));
    // Taken at once, so that no offer can have it while the workspace is set up.
    if (state.ending === null && !isWatch(part)) slots.take(part, run.stop.signal).catch(() => {});
    options.onChange(false);
    void runJob(shop, job.file, run.hold, run.stop.signal)
      .catch((error: Error) => log(task, `Its report could not be saved: ${error.message}`))
      .then(async () => {
        // The lease is still ours, so the job would be started again at once, only to end the same way.
        if (isStillOurs(grant) && !closing.signal.aborted)
          await createBell().next(ASK_AGAIN, run.hold.signal);
        delete job.run;
        workspaces.unreserve(splitAddress(part).id);
        ended.ring();
        options.onChange(false);
        void wake();
      });
  }

  /** Rejects only if the node closes before the hub has answered. */
  async function insist(part: string, act: NodeAct): Promise<void> {
    while (!(await link.call('act', { part, act }).catch(() => null))) {
      if (closing.signal.aborted) throw new Error('The hub is out of reach.');
      await ended.next(ASK_AGAIN);
    }
  }

  async function retire(job: Job): Promise<void> {
    const { file } = job;
    const { part, task, epoch, folders, ending } = file.state;
    const delivered = isDelivered(file.state);
    job.retiring = true;
    try {
      const { kind } = splitAddress(part);
      if (kind === 'task') await keepTranscript(home, file);
      if (kind === 'deploy') await clearDeploy(file, closing.signal);
      else if (kind === 'watch' || kind === 'confirmation') await discardLeftover(shop, file.state);
      else if (folders) {
        const note = await clearAway(shop, file.state, folders);
        if (note !== null) {
          log(task, note);
          const kept = shorten(mask(note, shop.secrets()), 1000);
          Object.assign(file.state, blankJob(part, task), { epoch, ending, kept });
          await file.save();
        }
      }
      const { kept: note } = file.state;
      if (note !== undefined) await insist(part, { type: 'kept', epoch, note });
      if (task) log(task, delivered ? 'Finished it.' : 'Its lease is over.', 'news');
      await file.remove();
    } catch (error) {
      // Its files stay on disk, and the next run of the node tries again.
      log(task, `Its workspace is kept: ${(error as Error).message}`, 'error');
    }
    jobs.delete(part);
    ended.ring();
    options.onChange(folders !== null || part.startsWith('deploy.'));
    void wake();
  }

  function stop({ run }: Job): void {
    run?.hold.end();
    run?.stop.abort(new Error('The lease is over.'));
  }

  async function make(move: Move): Promise<void> {
    const part = 'part' in move ? move.part : 'grant' in move ? move.grant.part : move.offer.part;
    const job = jobs.get(part);
    if (move.type === 'update') return job?.run?.hold.review();
    if (move.type === 'stop') return job && stop(job);
    // A claim that was on its way when the node began to close is started, only to be handed back.
    const handsBack = move.type === 'start' && parting && !job?.file.state.runs.includes(link.boot);
    if ((closing.signal.aborted && !handsBack) || job?.retiring) return;
    if (move.type === 'retire') return void (job && retire(job));
    // Until detection is done, the default profile is not known.
    if (shop.shelf.isDetecting()) return;
    if (move.type === 'start') return start(move.grant);
    if (claims.asking.has(part) || link.state.standing !== 'current') return;
    if (move.type === 'consider')
      return reserve.holdsBack(move.offer, claims.whyFull(part) !== null)
        ? undefined
        : claims.consider(move.offer);
    if (job && !job.file.state.runs.includes(link.boot)) {
      // Should this run die once it has the lease, the next must still know these files for its own.
      job.file.state.runs.push(link.boot);
      await job.file.save();
    }
    void claims.ask(move.grant, { type: 'claim', epoch: move.grant.epoch, replaces: move.grant.boot });
  }

  const wake = coalesce(async () => {
    const { wanted } = link.state;
    if (!wanted) return;
    if (!closing.signal.aborted) lookouts.keepOnly(wanted.lookouts);
    approvals.keepOnly(wanted);
    reserve.keepOnly(wanted.offers);
    const known = [...jobs].map(([part, { file, run }]) => ({
      part,
      epoch: file.state.epoch,
      runs: file.state.runs,
      running: run !== undefined,
    }));
    for (const move of reconcile(wanted, known, link.boot)) {
      // Newer news has come, and a further run is already due.
      if (link.state.wanted !== wanted) return;
      await make(move).catch((error: Error) => log(null, `Could not ${move.type}: ${error.message}`));
    }
  });

  return {
    wake,
    approvals: approvals.pending,
    leases: () => running().map(({ hold: { part, epoch } }) => ({ part, epoch })),
    tasks: () => running().map(({ hold }) => hold.grant().task),

    /** Lets go of work that the owner's settings no longer allow. */
    async review(): Promise<void> {
      for (const { hold, stop: halt } of running()) {
        const admitted = await admitWork(home, shop.settings(), hold.grant());
        if ('refusal' in admitted) halt.abort(new GiveUp('withdrawn', admitted.refusal));
      }
    },

    /** Hands all work back. What the hub cannot be told stays on disk for the next run. */
    async close(reason: string): Promise<void> {
      closing.abort(new GiveUp('withdrawn', reason));
      parting = true;
      lookouts.close();
      for (const run of running()) run.stop.abort(closing.signal.reason);
      function leave(): void {
        parting = false;
        jobs.forEach(stop);
        ended.ring();
      }
      const isOutOfReach = () => link.state.standing !== 'current' || link.state.trouble !== null;
      const soon = setInterval(() => isOutOfReach() && leave(), PARTING.outOfReach);
      const atLast = setTimeout(leave, PARTING.most);
      const isBusy = () =>
        (parting && claims.asking.size > 0) ||
        [...jobs.values()].some(({ run, retiring }) => run ?? retiring);
      for (await wake(); isBusy(); await wake()) await ended.next(ASK_AGAIN / 10);
      parting = false;
      clearInterval(soon);
      clearTimeout(atLast);
    },
  };
}

export type Foreman = ReturnType<typeof createForeman>;
