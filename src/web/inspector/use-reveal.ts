import { useEffect, useRef } from 'react';
import type { ActorStep } from '../../protocol/history.ts';

/** Keeps the chosen or newest step's row in view, also when it or its scroller changes size. Gives each row its `ref`. */
export function useReveal(steps: ActorStep[], chosen: ActorStep | undefined, scrollerClass: string) {
  const wanted = chosen ?? steps.at(-1);
  const isOfOneActor = steps.every(({ actor }) => actor === wanted?.actor);
  const row = useRef<HTMLLIElement>(null);
  useEffect(() => {
    const scroller = row.current?.closest(`.${scrollerClass}`);
    if (!scroller) return undefined;
    const resizes = new ResizeObserver(() => {
      const { scrollLeft } = scroller;
      row.current?.scrollIntoView({ block: 'nearest' });
      scroller.scrollLeft = scrollLeft;
    });
    resizes.observe(scroller);
    resizes.observe(row.current!);
    return () => resizes.disconnect();
  }, [wanted, isOfOneActor, scrollerClass]);
  return (step: ActorStep) => (step === wanted ? row : undefined);
}
