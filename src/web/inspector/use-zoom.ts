import { select } from 'd3-selection';
import { zoom, zoomIdentity, type ZoomTransform } from 'd3-zoom';
import { useEffect, useRef, useState } from 'react';

const MARGIN = 16;
const LARGEST_FIT = 1.3;

/** Dragging, the wheel and pinching for an SVG. The drawing stays fitted until a person moves it. */
export function useZoom(width: number, height: number) {
  const frame = useRef<SVGSVGElement>(null);
  const [transform, setTransform] = useState(zoomIdentity);
  const controls = useRef({ fit() {}, scale(_factor: number) {} });

  useEffect(() => {
    const svg = frame.current!;
    let fitted = true;
    const behaviour = zoom<SVGSVGElement, unknown>()
      .scaleExtent([0.15, 3])
      .on('zoom', (event: { transform: ZoomTransform; sourceEvent: unknown }) => {
        if (event.sourceEvent) fitted = false;
        setTransform(event.transform);
      });
    const surface = select(svg).call(behaviour);
    const fit = () => {
      const room = svg.getBoundingClientRect();
      const scale = Math.min((room.width - MARGIN) / width, (room.height - MARGIN) / height, LARGEST_FIT);
      const centred = zoomIdentity.translate(
        (room.width - width * scale) / 2,
        (room.height - height * scale) / 2,
      );
      behaviour.transform(surface, centred.scale(scale));
      fitted = true;
    };
    const scale = (factor: number) => {
      fitted = false;
      behaviour.scaleBy(surface, factor);
    };
    controls.current = { fit, scale };
    const resizes = new ResizeObserver(() => fitted && fit());
    resizes.observe(svg);
    return () => {
      resizes.disconnect();
      surface.on('.zoom', null);
    };
  }, [width, height]);

  return { frame, transform: transform.toString(), controls };
}
