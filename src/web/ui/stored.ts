import { useSyncExternalStore } from 'react';

export interface Stored<Value> {
  get(): Value;
  set(value: Value): void;
  subscribe(listener: () => void): () => void;
}

/** A value that outlives the page, and that all tabs share. */
export function createStored<Value>(key: string, initial: Value): Stored<Value> {
  const listeners = new Set<() => void>();
  const read = () => (JSON.parse(localStorage.getItem(key) ?? 'null') ?? initial) as Value;
  let value: Value | undefined;
  function change(to: Value): void {
    value = to;
    for (const listener of listeners) listener();
  }
  return {
    get() {
      if (value !== undefined) return value;
      addEventListener('storage', (event) => event.key === key && change(read()));
      return (value = read());
    },
    set(to) {
      this.get();
      change(to);
      localStorage.setItem(key, JSON.stringify(to));
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

export const useStored = <Value>({ subscribe, get }: Stored<Value>): Value =>
  useSyncExternalStore(subscribe, get);
