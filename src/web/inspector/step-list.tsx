import { ArrowRight, Send } from 'lucide-react';
import drawings from 'virtual:drawings';
import type { ActorStep } from '../../protocol/history.ts';
import { kindOf } from './address.ts';
import { nameOfEvent, nameOfState, toneOf } from './moves.ts';
import { nameOfParty } from './parties.ts';
import { useReveal } from './use-reveal.ts';

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });

export interface StepsProps {
  steps: ActorStep[];
  names: Record<string, string>;
  chosen: ActorStep | undefined;
  onChoose: (step: ActorStep) => void;
}

export const eventOf = ({ actor, event }: ActorStep): string => nameOfEvent(drawings[kindOf(actor)], event);

export const StepTime = ({ at }: { at: string }) => (
  <time dateTime={at} title={new Date(at).toLocaleString()}>
    {clock.format(new Date(at))}
  </time>
);

export function StepList({ steps, names, chosen, onChoose }: StepsProps) {
  const reveal = useReveal(steps, chosen, 'inspector-steps');
  return (
    <ol className="steps" aria-label="Steps">
      {steps.map((step) => (
        <li
          key={step.position}
          ref={reveal(step)}
          data-tone={step.left.length > 0 ? toneOf(step.state) : 'idle'}
        >
          <button type="button" aria-current={step === chosen} onClick={() => onChoose(step)}>
            <span className="step-head">
              <b>{eventOf(step)}</b>
              <span className="clip faint">{nameOfParty(step.from, names)}</span>
              <StepTime at={step.at} />
            </span>
            {step.detail && <small className={step === chosen ? undefined : 'clip'}>{step.detail}</small>}
            {step.left.length > 0 && (
              <small className="step-state">
                <ArrowRight aria-label="to" /> {nameOfState(step.state)}
              </small>
            )}
            {step === chosen &&
              step.sends.map(({ to, event }, index) => (
                <small key={index}>
                  <Send aria-label="sent" /> {event} to {nameOfParty(to, names)}
                </small>
              ))}
            {step === chosen && step.unlistedSends > 0 && <small>and {step.unlistedSends} more</small>}
          </button>
        </li>
      ))}
    </ol>
  );
}
