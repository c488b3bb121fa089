import { select } from 'd3-selection';
import { zoom, zoomIdentity, type ZoomTransform } from 'd3-zoom';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import type { Box } from './drawing.ts';

const MARGIN = 16;
/** Below the least, the names of states can no longer be read. */
const SCALE = { least: 0.55, most: 1.3 };

/** Where a drawing starts along one axis: centred if it fits, and else with `point` as near the middle as it gets. */
function offset(room: number, length: number, point: number): number {
  if (length + MARGIN <= room) return (room - length) / 2;
  return Math.min(MARGIN / 2, Math.max(room - length - MARGIN / 2, room / 2 - point));
}

/**
 * Dragging, the wheel and pinching for an SVG. Until a person moves it, the drawing fits its frame or, where that
 * would make it too small to read, follows `lit`.
 */
export function useZoom(width: number, height: number, lit: Box | undefined) {
  const frame = useRef<SVGSVGElement>(null);
  const [transform, setTransform] = useState(zoomIdentity);
  const controls = useRef({ fit() {}, follow() {}, scale(_factor: number) {} });
  const centre = useEffectEvent(() =>
    lit ? { x: lit.x + lit.width / 2, y: lit.y + lit.height / 2 } : { x: 0, y: 0 },
  );

  useEffect(() => {
    const svg = frame.current!;
    /** The smallest scale to choose. Null once a person has chosen the view. */
    let least: number | null = SCALE.least;
    const behaviour = zoom<SVGSVGElement, unknown>()
      .scaleExtent([0.15, 3])
      .on('zoom', (event: { transform: ZoomTransform; sourceEvent: unknown }) => {
        if (event.sourceEvent) least = null;
        setTransform(event.transform);
      });
    const surface = select(svg).call(behaviour);
    const follow = () => {
      if (least === null) return;
      const room = svg.getBoundingClientRect();
      const whole = Math.min((room.width - MARGIN) / width, (room.height - MARGIN) / height, SCALE.most);
      const scale = Math.max(whole, least);
      const { x, y } = centre();
      const placed = zoomIdentity.translate(
        offset(room.width, width * scale, x * scale),
        offset(room.height, height * scale, y * scale),
      );
      behaviour.transform(surface, placed.scale(scale));
    };
    controls.current = {
      follow,
      fit() {
        least = 0;
        follow();
      },
      scale(factor) {
        least = null;
        behaviour.scaleBy(surface, factor);
      },
    };
    const resizes = new ResizeObserver(follow);
    resizes.observe(svg);
    return () => {
      resizes.disconnect();
      surface.on('.zoom', null);
    };
  }, [width, height]);
  useEffect(() => controls.current.follow(), [lit]);

  return { frame, transform: transform.toString(), controls };
}
