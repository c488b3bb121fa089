import { useEffect, useRef, useState } from 'react';
import type { ActorStep } from '../../protocol/history.ts';
import { statesOf } from './moves.ts';

/** How long a state stays lit at least: one that the chart only passed through, and one that it rested in. */
const DWELL = { passing: 450, resting: 1400 };
/** With more states than this to show, the oldest are skipped, so that the chart stays near the present. */
const MOST_BEHIND = 12;

/** A state that a step reached: `hop` counts among that step's states. */
export interface Frame {
  step: ActorStep;
  hop: number;
}

const isAfter = (frame: Frame, other: Frame | undefined) =>
  !other || (frame.step.position - other.step.position || frame.hop - other.hop) > 0;

/** The newest move of one actor, slowed down: a state that lasted a millisecond stays long enough to be seen. */
export function usePlayback(steps: readonly ActorStep[]): Frame | undefined {
  const frames = steps
    .filter(({ left }) => left.length > 0)
    .flatMap((step) => statesOf(step).map((_, hop) => ({ step, hop })));
  const [shown, setShown] = useState(frames.at(-1));
  // Steps from before the page opened are not played, also when they are loaded later.
  const [start] = useState(steps.at(-1)?.position ?? 0);
  const shownUntil = useRef(0);
  const next = frames
    .filter((frame) => frame.step.position > start && isAfter(frame, shown))
    .slice(-MOST_BEHIND)[0];
  const { step, hop = 0 } = next ?? {};

  useEffect(() => {
    if (!step) return undefined;
    const timer = setTimeout(() => {
      shownUntil.current =
        performance.now() + DWELL[hop === statesOf(step).length - 1 ? 'resting' : 'passing'];
      setShown({ step, hop });
    }, shownUntil.current - performance.now());
    return () => clearTimeout(timer);
  }, [step, hop]);

  return shown;
}
