import { ArrowRight, Laptop } from 'lucide-react';
import { useState } from 'react';
import type { StateValue } from 'xstate';
import type { ActorStep } from '../../protocol/history.ts';
import { Chart } from './chart.tsx';
import type { Drawing } from './drawing.ts';
import { isIn, leavesOf, nameOfEvent, nameOfState, statesOf, toneOf, transitionsOf } from './moves.ts';
import { nameOfParty } from './parties.ts';
import { StateNotes } from './state-notes.tsx';
import { type Frame, usePlayback } from './use-playback.ts';

interface Props {
  drawing: Drawing;
  /** Of this actor alone. */
  steps: ActorStep[];
  names: Record<string, string>;
  present: StateValue;
  /** The step to show, or none for the present. */
  chosen: ActorStep | undefined;
}

/** The chart at one moment, with that moment in words. */
export function ChartView({ drawing, steps, names, present, chosen }: Props) {
  const [picked, setPicked] = useState<string | null>(null);
  const live = usePlayback(steps);
  const frame: Frame | undefined = chosen ? { step: chosen, hop: statesOf(chosen).length - 1 } : live;
  const reached = frame ? statesOf(frame.step).slice(0, frame.hop + 1) : [];
  const state = reached.at(-1) ?? present;
  const idsOf = (step: ActorStep) => transitionsOf(drawing, step).map((transition) => transition?.id);
  const earlier = steps.filter(
    ({ position, left }) => left.length > 0 && position < (frame?.step.position ?? 0),
  );
  const trail = {
    states: [...earlier.flatMap(({ left }) => left), ...(frame?.step.left.slice(0, frame.hop + 1) ?? [])],
    transitions: new Set(earlier.flatMap(idsOf)),
  };
  const description = drawing.states.findLast(
    (each) => each.description && isIn(state, each.path),
  )?.description;
  const { lease, left: [from] = [] } = frame?.step ?? {};
  const moves = reached
    .map(nameOfState)
    .filter((name, hop, all) => name !== (all[hop - 1] ?? nameOfState(from ?? '')));

  return (
    <>
      <section className="moment" aria-label="State" aria-live="polite">
        <p className="moment-state">
          <strong className="chip" data-tone={toneOf(state)}>
            {nameOfState(state)}
          </strong>
          {lease && (
            <span
              className="chip"
              title="Who has the lease. Its epoch rises with each grant, and fences earlier holders."
            >
              <Laptop /> {nameOfParty(lease.holder, names)} · epoch {lease.epoch}
            </span>
          )}
          <span className="faint">{description}</span>
        </p>
        {frame && (
          <p className="moment-move clip">
            <b>{nameOfEvent(drawing, frame.step.event)}</b> from {nameOfParty(frame.step.from, names)}:{' '}
            {from === undefined ? 'the state stays' : nameOfState(from)}
            {from !== undefined &&
              moves.map((name, hop) => (
                <span key={hop}>
                  {' '}
                  <ArrowRight aria-label="to" /> {name}
                </span>
              ))}
          </p>
        )}
      </section>
      <Chart
        drawing={drawing}
        state={state}
        trail={trail}
        taken={new Set(frame && idsOf(frame.step).slice(0, frame.hop + 1))}
        picked={picked}
        onPick={setPicked}
      />
      <details
        className="notes"
        open={picked !== null}
        onToggle={({ currentTarget }) => currentTarget.open || setPicked(null)}
      >
        <summary>What events do in {(picked ?? leavesOf(state)[0])?.replaceAll('.', ' › ')}</summary>
        <StateNotes drawing={drawing} path={picked ?? leavesOf(state)[0] ?? ''} />
      </details>
    </>
  );
}
