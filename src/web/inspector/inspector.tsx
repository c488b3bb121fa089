import './inspector.css';
import { ArrowLeft, ArrowRightLeft, ChevronLeft, ChevronRight, LoaderCircle, Workflow } from 'lucide-react';
import { useEffect, useEffectEvent, useState } from 'react';
import drawings from 'virtual:drawings';
import { Link, useLocation } from 'wouter';
import type { ActorHistory, ActorStep } from '../../protocol/history.ts';
import { titleOf } from '../card/states.ts';
import { channelPath, messagePath, requestOf } from '../shell/paths.ts';
import { Problem } from '../ui/problem.tsx';
import { Segments } from '../ui/segments.tsx';
import { Splash } from '../ui/splash.tsx';
import { historyOf, idOf, inspectorPath, kindOf } from './address.ts';
import { ChartView } from './chart-view.tsx';
import { DemoPanel } from './demo-panel.tsx';
import { toneOf } from './moves.ts';
import { nameOfParty, PartyIcon, relatedTo } from './parties.ts';
import { Sequence } from './sequence.tsx';
import { StepList } from './step-list.tsx';
import { useSteps } from './use-steps.ts';

const VIEWS = [
  [
    'Chart',
    <>
      <Workflow /> Chart
    </>,
  ],
  [
    'Sequence',
    <>
      <ArrowRightLeft /> Sequence
    </>,
  ],
] as const;

/** A task's chart leads back to its request, and any other to its channel. */
function placeOf(channel: string, address: string): string {
  const whole = historyOf(address);
  return kindOf(whole) === 'task' ? messagePath(channel, requestOf(idOf(whole))) : channelPath(channel);
}

export default function InspectorPage({ actor }: { actor: string }) {
  return <Loader key={historyOf(actor)} address={actor} />;
}

function Loader({ address }: { address: string }) {
  const { history, refusal, ...live } = useSteps(historyOf(address));
  const actor = history?.actors.find((each) => each.address === address);
  if (history && actor && !refusal) return <Inspector history={history} actor={actor} {...live} />;
  if (!history && !refusal)
    return live.connected ? null : <Splash title="Waiting for the hub">{null}</Splash>;
  return (
    <Splash title="Cannot open this state chart">
      <Problem text={refusal?.message ?? `There is no ${address}.`} />
      <Link href="/">Go to your channels</Link>
    </Splash>
  );
}

interface Props extends Pick<ReturnType<typeof useSteps>, 'connected' | 'earlier'> {
  history: ActorHistory;
  actor: ActorHistory['actors'][number];
}

function Inspector({ history, actor, connected, earlier }: Props) {
  const { channel, actors, names } = history;
  const [, navigate] = useLocation();
  const [view, setView] = useState<(typeof VIEWS)[number][0]>('Chart');
  const [position, setPosition] = useState<number | null>(null);
  const own = history.steps.filter((step) => step.actor === actor.address);
  const steps = view === 'Chart' ? own : history.steps;
  const chosen = own.find((step) => step.position === position);
  const drawing = drawings[kindOf(actor.address)];
  const title = titleOf(actor);
  const related = relatedTo(history);

  function choose(step: ActorStep | undefined): void {
    setPosition(step?.position ?? null);
    if (step && step.actor !== actor.address) navigate(inspectorPath(step.actor), { replace: true });
  }
  const index = chosen ? steps.indexOf(chosen) : steps.length;
  const back = () => choose(steps[Math.max(0, index - 1)]);
  const forward = () => choose(steps[index + 1]);
  const keys: Record<string, (() => void) | undefined> = {
    ArrowLeft: back,
    ArrowUp: back,
    ArrowRight: forward,
    ArrowDown: forward,
    Home: () => choose(steps[0]),
    End: () => choose(undefined),
    Escape: () => choose(undefined),
  };
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const act = keys[event.key];
    if (!act || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    act();
  });
  useEffect(() => {
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
  useEffect(() => void (document.title = `${title} · Inspector · Muster`), [title]);

  return (
    <div className="inspector">
      <main>
        <header className="inspector-header">
          <Link href={channel ? placeOf(channel, actor.address) : '/'} className="button quiet chart-link">
            <ArrowLeft /> {channel ? `#${channel}` : 'Back'}
          </Link>
          <span className="chip" title={actor.address}>
            <PartyIcon address={actor.address} /> {kindOf(actor.address)}
          </span>
          <h1 className="clip">
            <bdi>{title}</bdi>
          </h1>
          <Segments options={VIEWS} value={view} onChange={setView} />
        </header>
        {!connected && (
          <p className="banner" role="alert">
            <LoaderCircle className="spin" /> <span>Reconnecting to the hub.</span>
          </p>
        )}
        {actors.length + related.length > 1 && view === 'Chart' && (
          <nav className="family" aria-label="The task and its parts">
            {actors.map(({ address, state, title: about }) => (
              <Link
                key={address}
                href={inspectorPath(address)}
                replace
                aria-current={address === actor.address && 'page'}
                title={about}
                data-tone={toneOf(state)}
              >
                {nameOfParty(address, {})}
              </Link>
            ))}
            {related.map((address) => (
              <Link key={address} href={inspectorPath(address)} className="related">
                <PartyIcon address={address} /> {nameOfParty(address, names)}
              </Link>
            ))}
          </nav>
        )}
        {view === 'Sequence' ? (
          <Sequence
            steps={steps}
            names={names}
            chosen={chosen}
            onChoose={choose}
            actors={actors.map(({ address }) => address)}
          />
        ) : (
          drawing && (
            <ChartView
              key={actor.address}
              drawing={drawing}
              steps={own}
              names={names}
              present={actor.state}
              chosen={chosen}
            />
          )
        )}
      </main>
      <aside aria-label="Timeline">
        <header className="inspector-header">
          <h2>Timeline</h2>
          <button
            type="button"
            className="icon-button"
            aria-label="Earlier step"
            title="Earlier step (←)"
            disabled={index === 0}
            onClick={back}
          >
            <ChevronLeft />
          </button>
          <button
            type="button"
            className="icon-button"
            aria-label="Later step"
            title="Later step (→)"
            disabled={!chosen}
            onClick={forward}
          >
            <ChevronRight />
          </button>
          <button
            type="button"
            className="button live-button"
            data-tone={chosen || !connected ? 'idle' : 'good'}
            aria-pressed={!chosen}
            onClick={() => choose(undefined)}
          >
            {chosen ? 'Back to live' : 'Live'}
          </button>
        </header>
        <div className="inspector-steps">
          {history.more && (
            <button
              type="button"
              className="button quiet"
              disabled={earlier.isPending}
              onClick={() => earlier.mutate(history.steps[0]?.position)}
            >
              Show earlier steps
            </button>
          )}
          <Problem text={earlier.error?.message} />
          <StepList steps={steps} names={names} chosen={chosen} onChoose={choose} />
        </div>
        <DemoPanel channel={channel} holder={own.at(-1)?.lease?.holder} />
      </aside>
    </div>
  );
}
