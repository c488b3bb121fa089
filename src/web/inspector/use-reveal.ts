import { useEffect, useRef } from 'react';
import type { ActorStep } from '../../protocol/history.ts';

/** Keeps one step's row in view. Gives each row its `ref`. */
export function useReveal(wanted: ActorStep | undefined) {
  const row = useRef<HTMLLIElement>(null);
  useEffect(() => {
    row.current?.scrollIntoView({ block: 'nearest' });
  }, [wanted]);
  return (step: ActorStep) => (step === wanted ? row : undefined);
}
