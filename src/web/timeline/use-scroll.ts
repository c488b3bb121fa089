import { useCallback, useLayoutEffect, useRef, useState } from 'react';

/** Scroll positions are fractions of a pixel, and heights are rounded. */
const NEAR = 4;

/** Keeps a scroller at its bottom until the reader scrolls up, and in place when `first` gets older rows. */
export function useScroll(first: string | undefined) {
  const scroller = useRef<HTMLElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const last = useRef({ pinned: true, top: 0, height: 0 });
  const [pinned, setPinned] = useState(true);

  const settle = useCallback((pin: boolean, top?: number) => {
    const box = scroller.current;
    if (!box) return;
    if (top !== undefined) box.scrollTop = top;
    last.current = { pinned: pin, top: box.scrollTop, height: box.scrollHeight };
    setPinned(pin);
  }, []);
  const toBottom = useCallback(() => settle(true, scroller.current?.scrollHeight), [settle]);
  const unpin = useCallback(() => settle(false), [settle]);

  const onScroll = useCallback(() => {
    if (!scroller.current) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller.current;
    // Growth moves the bottom away too, but only a reader moves the top up.
    const { pinned: was, top } = last.current;
    settle(scrollHeight - clientHeight - scrollTop < NEAR || (was && scrollTop >= top));
  }, [settle]);

  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => {
      onScroll();
      if (last.current.pinned) toBottom();
    });
    for (const element of [scroller.current, content.current]) if (element) observer.observe(element);
    return () => observer.disconnect();
  }, [onScroll, toBottom]);

  useLayoutEffect(() => {
    const { pinned: was, top, height } = last.current;
    if (was) toBottom();
    else settle(false, top + (scroller.current?.scrollHeight ?? height) - height);
  }, [first, settle, toBottom]);

  return { scroller, content, pinned, onScroll, toBottom, unpin };
}
