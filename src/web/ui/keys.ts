import type { KeyboardEvent } from 'react';

/** Safari ends a composition before the Enter that ends it arrives, which then has only this code. */
const IME_KEY_CODE = 229;

/** Does what `keys` has for a key that was pressed by itself, in place of what the browser would. */
export function onPlainKey(event: KeyboardEvent, keys: Record<string, (() => unknown) | undefined>): void {
  if (event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE) return;
  if (event.shiftKey || event.altKey || event.ctrlKey || event.metaKey) return;
  const act = keys[event.key];
  if (act) event.preventDefault();
  act?.();
}

/** Moves the focus from `from` to a neighbour among the elements that match. False if there is none. */
export function focusNext(from: Element, selector: string, step: 1 | -1): boolean {
  const all = [...document.querySelectorAll<HTMLElement>(selector)];
  const next = all[all.findIndex((each) => each === from) + step];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: 'nearest' });
  return next !== undefined;
}

/** For an element that scrolls: not every browser lets the keyboard reach it otherwise. */
export const SCROLLS = { tabIndex: 0 };

export const commandKey = (): string => (/Mac|iPhone|iPad/.test(navigator.userAgent) ? '⌘' : 'Ctrl');
