import './sequence.css';
import type { CSSProperties } from 'react';
import type { ActorStep } from '../../protocol/history.ts';
import { historyOf, kindOf } from './address.ts';
import { nameOfState, toneOf } from './moves.ts';
import { nameOfParty, PartyIcon, rankOf } from './parties.ts';
import { eventOf, type StepsProps, StepTime } from './step-list.tsx';
import { useReveal } from './use-reveal.ts';

/** Who told whom what, from top to bottom. `actors` are those whose steps these are. */
export function Sequence({ steps, names, chosen, onChoose, actors }: StepsProps & { actors: string[] }) {
  const reveal = useReveal(steps, chosen, 'sequence');
  // A channel hears from any number of tasks, so they and their parts share one lane.
  const laneOf = (address: string) =>
    kindOf(historyOf(address)) === 'task' && !actors.includes(address) ? 'task' : address;
  // A letter between two of the actors shows once, as the step that it caused.
  const lettersOf = ({ sends }: ActorStep) =>
    sends.filter(({ to }) => !actors.includes(to) && kindOf(to) !== 'blobs');
  const parties = steps.flatMap((step) => [step.from, step.actor, ...lettersOf(step).map(({ to }) => to)]);
  const lanes = [...new Set(parties.map(laneOf))].toSorted((a, b) => rankOf(a) - rankOf(b));
  const column = (address: string) => lanes.indexOf(laneOf(address));
  const nameOf = (address: string) => (address === 'task' ? 'tasks' : nameOfParty(address, names));

  const message = (from: string, to: string, event: string, detail: string | null, key?: number) => (
    <span
      key={key}
      className="message-arrow"
      data-backwards={column(to) < column(from)}
      style={
        {
          '--first': Math.min(column(from), column(to)),
          '--span': Math.abs(column(to) - column(from)),
        } as CSSProperties
      }
      title={`${nameOf(from)} to ${nameOf(to)}: ${event}`}
    >
      <span className="clip">
        {event} <span className="faint">{detail}</span>
      </span>
    </span>
  );

  return (
    <section className="sequence" aria-label="Sequence" style={{ '--lanes': lanes.length } as CSSProperties}>
      <header>
        {lanes.map((lane) => (
          <span key={lane} className="lane" data-own={actors.includes(lane)} title={nameOf(lane)}>
            <PartyIcon address={lane} /> <span className="clip">{nameOf(lane).replace('#', '')}</span>
          </span>
        ))}
      </header>
      <ol>
        {steps.map((step) => (
          <li key={step.position} ref={reveal(step)}>
            <button
              type="button"
              aria-current={step === chosen}
              title={step.detail ?? undefined}
              onClick={() => onChoose(step)}
            >
              <StepTime at={step.at} />
              {message(step.from, step.actor, eventOf(step), step.detail)}
              {step.left.length > 0 && (
                <span
                  className="reached"
                  data-tone={toneOf(step.state)}
                  style={{ '--first': column(step.actor) } as CSSProperties}
                >
                  {nameOfState(step.state)}
                </span>
              )}
              {lettersOf(step).map(({ to, event }, index) => message(step.actor, to, event, null, index))}
            </button>
          </li>
        ))}
      </ol>
    </section>
  );
}
