import { useEffectEvent, useLayoutEffect, useRef, useState } from 'react';
import type { LiveHistory } from './use-history.ts';

/** Scroll positions are fractions of a pixel, and heights are rounded. */
const NEAR = 4;
/** More is read when an end of what is shown comes this close. */
const LOOK_AHEAD = 500;

interface Place {
  pinned: boolean;
  top: number;
  /** The first message in view, and how far down the content it lies. */
  anchor?: { body: Element; depth: number };
}

const depthOf = (body: Element, box: HTMLElement) =>
  body.getBoundingClientRect().top - box.getBoundingClientRect().top + box.scrollTop;

/**
 * Keeps a scroller at the end of the channel until the reader scrolls up, and from then on keeps the text in view
 * where it is, whatever comes and goes around it. Not every browser does that by itself.
 */
export function useScroll({ messages, known, arrival, hasLater, reader }: LiveHistory) {
  const scroller = useRef<HTMLElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const place = useRef<Place>({ pinned: true, top: 0 });
  const [pinned, setPinned] = useState(true);

  function note(box: HTMLElement, pin: boolean): void {
    const edge = box.getBoundingClientRect().top;
    const bodies = pin ? [] : [...box.querySelectorAll('.row-body')];
    const body = bodies.find((each) => each.getBoundingClientRect().bottom > edge);
    place.current = { pinned: pin, top: box.scrollTop, anchor: body && { body, depth: depthOf(body, box) } };
    setPinned(pin);
    reader.look(known.get(body?.parentElement?.id ?? '')?.order ?? Infinity);
    if (box.scrollTop < LOOK_AHEAD) reader.extend('earlier');
    if (belowView(box) < LOOK_AHEAD) reader.extend('later');
  }

  /** After a scroll, and after any change of the content. */
  function settle(): void {
    const box = scroller.current;
    if (!box) return;
    const { pinned: was, top, anchor } = place.current;
    const atBottom = belowView(box) < NEAR;
    const moved = anchor?.body.isConnected ? depthOf(anchor.body, box) - anchor.depth : 0;
    // Content that shrank has already pushed the view up.
    if (Math.abs(moved) >= 1)
      box.scrollTop = (atBottom ? Math.max(top, box.scrollTop) : box.scrollTop) + moved;
    // Growth moves the bottom away too, but only a reader moves the top up.
    const pin =
      !hasLater && (was ? atBottom || box.scrollTop >= top : belowView(box) < NEAR && box.scrollTop !== top);
    if (pin) box.scrollTop = box.scrollHeight;
    note(box, pin);
  }

  const onChange = useEffectEvent(settle);
  const onArrival = useEffectEvent(({ message }: typeof arrival) => {
    const box = scroller.current;
    if (!box) return;
    const row = message === null ? null : document.getElementById(message);
    if (row) row.scrollIntoView({ block: row.offsetHeight < box.clientHeight ? 'center' : 'start' });
    else box.scrollTop = box.scrollHeight;
    note(box, !hasLater && belowView(box) < NEAR);
  });

  useLayoutEffect(() => onArrival(arrival), [arrival]);
  useLayoutEffect(() => onChange(), [messages]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => onChange());
    for (const element of [scroller.current, content.current]) if (element) observer.observe(element);
    return () => observer.disconnect();
  }, []);

  const [unpin] = useState(() => () => {
    place.current = { ...place.current, pinned: false };
    setPinned(false);
  });
  return { scroller, content, pinned, onScroll: settle, unpin };
}

const belowView = (box: HTMLElement) => box.scrollHeight - box.clientHeight - box.scrollTop;
