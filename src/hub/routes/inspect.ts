import type { Viewer } from '../../accounts/visibility.ts';
import type { Part } from '../../machines/part.ts';
import type { ActorHistory, ActorStep } from '../../protocol/history.ts';
import { splitAddress } from '../../protocol/ids.ts';
import { SECOND } from '../../protocol/limits.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { nameOf } from '../../rules/eligibility.ts';
import { historyOf } from '../../views/steps.ts';
import type { Handlers, Services } from '../services.ts';

const LONGEST_WAIT = 10 * SECOND;

export function inspectRoutes({
  views,
  demo,
  leaving,
}: Services): Handlers<'steps' | 'demo' | 'setConnection'> {
  /** Refuses unless the viewer may see the actor. */
  function subjectOf(actor: string, viewer: Viewer): Pick<ActorHistory, 'channel' | 'actors'> {
    const address = historyOf(actor);
    const { kind, id } = splitAddress(address);
    if (kind === 'channel')
      return { channel: id, actors: [{ address, title: id, state: viewer.channel(id).snapshot.state }] };
    if (kind === 'agent') {
      const { state, context } = viewer.agent(id);
      return { channel: null, actors: [{ address, title: context.advert.displayName, state }] };
    }
    const schedule = kind === 'schedule' ? views.snapshots.schedule(id) : undefined;
    if (schedule && views.role(viewer.account.handle, schedule.context.channel))
      return {
        channel: schedule.context.channel,
        actors: [{ address, title: schedule.context.name, state: schedule.state }],
      };
    if (kind === 'target') {
      const [channel = '', ...rest] = id.split('~');
      const state = viewer.channel(channel) && views.snapshots.get(address)?.state;
      if (state) return { channel, actors: [{ address, title: rest.join(' to '), state }] };
    }
    const { channel } = viewer.task(id).context.request;
    const actors = [address, ...views.steps.startedBy(address)].flatMap((each) => {
      const part = views.snapshots.get<Partial<Part>>(each);
      return part ? { address: each, title: part.context.request?.title ?? '', state: part.state } : [];
    });
    if (actors.some((each) => each.address === actor)) return { channel, actors };
    throw new Refusal('missing', `The task ${id} has no ${actor}.`);
  }

  function namesIn(steps: ActorStep[]): Record<string, string> {
    const addresses = new Set(
      steps.flatMap(({ actor, from, lease }) => [actor, from, lease?.holder ?? actor]),
    );
    return Object.fromEntries(
      [...addresses].flatMap((address) => {
        const { kind, id } = splitAddress(address);
        const agent = kind === 'node' || kind === 'agent' ? views.agent(id) : undefined;
        return agent ? [[address, nameOf(agent)]] : [];
      }),
    );
  }

  const demoFor = ({ account }: Viewer) => (account.ownsHub ? demo : undefined);

  return {
    async steps({ actor, before = Number.MAX_SAFE_INTEGER, after, limit }, viewer) {
      const history = historyOf(actor);
      let subject = subjectOf(actor, viewer);
      if (after !== undefined) {
        const hasNews = () => views.steps.after(history, after, 1).length > 0;
        if (!(await views.until(hasNews, { patience: LONGEST_WAIT, signal: leaving })))
          return { ...subject, steps: [], names: {}, more: false };
        // The viewer may have lost the right to it meanwhile.
        subject = subjectOf(actor, viewer);
      }
      const found =
        after === undefined
          ? views.steps.before(history, before, limit + 1)
          : views.steps.after(history, after, limit + 1);
      const own = new Set(viewer.channels().map(({ name }) => name));
      const maySee = ({ to }: { to: string }) =>
        splitAddress(to).kind !== 'channel' || own.has(splitAddress(to).id);
      const steps = found
        .slice(0, limit)
        .sort((a, b) => a.position - b.position)
        .map((step) => ({ ...step, sends: step.sends.filter(maySee) }));
      return { ...subject, steps, names: namesIn(steps), more: found.length > limit };
    },

    demo: (_, viewer) => ({ demo: demoFor(viewer)?.show() ?? null }),

    setConnection({ agent, connected }, viewer) {
      const controls = demoFor(viewer);
      if (!controls)
        throw new Refusal('forbidden', 'Only the owner of a `muster demo` can cut an agent off.');
      if (!controls.setConnection(agent, connected))
        throw new Refusal('missing', `${agent} is not one of the demo's computers.`);
      return { demo: controls.show() };
    },
  };
}
