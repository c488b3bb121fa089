// The work of a deployer.

import path from 'node:path';
import type { Duty } from '../protocol/duty.ts';
import { SECOND } from '../protocol/limits.ts';
import type { Case } from '../protocol/tagged.ts';
import { targetOf } from './admission.ts';
import { prepareDeploy } from './deploys/prepare.ts';
import { awaitDeploy, haltDeploy, removeDeploy, startDeploy } from './deploys/run.ts';
import type { JobFile } from './job-file.ts';
import type { Target } from './settings.ts';
import { GiveUp, type Work } from './work.ts';
import { plainResult } from './wrap-up.ts';

type Deploy = Case<Duty, 'deploy'>;

const SHOWN_OUTPUT = 700;
const PERMIT_TERM = 5 * SECOND;

const dirOf = ({ dir }: JobFile) => path.join(dir, 'deploy');

function dutyOf({ hold }: Work): Deploy {
  const duty = hold.grant().duty?.duty;
  if (duty?.type !== 'deploy') throw new Error('This lease is not for a deploy.');
  return duty;
}

async function secretsOf({ shop }: Work, target: Target): Promise<Record<string, string>> {
  const secrets: Record<string, string> = {};
  for (const name of target.secrets) {
    const value = await shop.keys.get(name);
    if (value === null)
      throw new GiveUp(
        'needs-person',
        `${shop.agent()} lacks the secret ${name}. Its owner runs: muster node key set ${name}`,
      );
    secrets[name] = value;
  }
  return secrets;
}

/** Gives the result where there is nothing to run, and else null once the command runs. */
async function begin(work: Work): Promise<string | null> {
  const { shop, hold, file, reporter, signal } = work;
  const { task, channel } = hold.grant();
  const target = targetOf(shop.settings(), hold.grant());
  if (!target) throw new GiveUp('withdrawn', 'It no longer has that target.');
  await shop.slots.take(hold.part, signal);
  await file.save();
  const dir = dirOf(file);
  const secrets = await secretsOf(work, target);
  const { commit: asked, after, afterFailed } = dutyOf(work);
  const prepared = await prepareDeploy({ dir, target, commit: asked, after, signal });
  if (prepared.type === 'refused') throw new GiveUp('needs-person', prepared.reason);
  const { commit } = prepared;
  if (prepared.type === 'superseded' && afterFailed) {
    throw new GiveUp(
      'needs-person',
      `A newer commit, ${String(after?.slice(0, 8))}, was sent to ${target.name} and did not go through. Deploy that one again.`,
    );
  }
  if (prepared.type === 'superseded')
    return `${target.name} has already been sent a newer commit, which holds ${commit.slice(0, 8)}. Nothing was run.`;

  reporter.milestone(`Deploying ${commit.slice(0, 8)} to ${target.name}`);
  reporter.add({ type: 'starting', commit });
  await reporter.flush();
  const env = {
    MUSTER_COMMIT: commit,
    MUSTER_TARGET: target.name,
    MUSTER_PROJECT: target.tag,
    MUSTER_CHANNEL: channel,
    MUSTER_TASK: task,
  };
  // A computer that slept just after its permit may wake to a target that was released, and deployed to, since.
  for (let term = PERMIT_TERM; ; term += PERMIT_TERM) {
    const notAfter = Date.now() + term;
    await hold.permit({}, signal);
    if (await startDeploy({ dir, target, secrets, env, notAfter })) return null;
  }
}

async function outcomeOf(work: Work): Promise<string> {
  const { hold, file, reporter, shop, signal } = work;
  const over = new AbortController();
  const watching = AbortSignal.any([signal, over.signal]);
  void (async () => {
    while (!dutyOf(work).halt && !watching.aborted) await hold.nextChange(watching);
    if (!watching.aborted) await haltDeploy(dirOf(file));
  })().catch((error: Error) =>
    shop.log(hold.grant().task, `The deploy could not be ended: ${error.message}`),
  );
  const onOutput = (text: string) => reporter.show({ kind: 'text', text });
  const outcome = await awaitDeploy(dirOf(file), { signal, onOutput }).finally(() => over.abort());
  // Another run of this agent, on other files, may have started it.
  if (outcome.type !== 'ended')
    throw new GiveUp('needs-person', `${shop.agent()} does not know how the command ended.`);
  const tail = reporter.safe(outcome.tail, Infinity).trim().slice(-SHOWN_OUTPUT);
  if (outcome.code === 0)
    return `Deployed ${String(dutyOf(work).commit?.slice(0, 8))} to ${String(hold.grant().target)}.`;
  const how = dutyOf(work).halt
    ? 'was ended by a person'
    : outcome.code === null
      ? 'was killed'
      : `ended with ${outcome.code}`;
  throw new GiveUp('fatal', `The command ${how}.${tail ? `\n${tail}` : ''}`);
}

/** The command runs at most once. Neither a lost lease nor a stop of the node ends it, and the next run reports on it. */
export async function deploy(work: Work): Promise<void> {
  const { state, reporter, signal, shop } = work;
  if (state.ending === 'finished') return;
  await Promise.all([shop.keys.load(), reporter.flush()]);
  try {
    signal.throwIfAborted();
    reporter.add(plainResult((dutyOf(work).started ? null : await begin(work)) ?? (await outcomeOf(work))));
    state.ending = 'finished';
  } catch (error) {
    if (!signal.aborted || !dutyOf(work).started) throw error;
  }
}

/** Settles once a command that still runs has ended. */
export async function clearDeploy(file: JobFile, signal: AbortSignal): Promise<void> {
  await awaitDeploy(dirOf(file), { signal, onOutput() {} });
  await removeDeploy(dirOf(file));
}
