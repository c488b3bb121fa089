import { useEffect, useState, useSyncExternalStore } from 'react';

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener('visibilitychange', listener);
  return () => document.removeEventListener('visibilitychange', listener);
}

export const useIsVisible = (): boolean => useSyncExternalStore(onVisibilityChange, () => !document.hidden);

/** True in just one of this browser's tabs: the last that came into view, or its heir once it is closed. */
export function useIsOnDuty(): boolean {
  const [onDuty, setOnDuty] = useState(false);
  useEffect(() => {
    let current = { leave() {} };
    function request(steal: boolean): void {
      const leaving = new AbortController();
      const left = new Promise((resolve) => leaving.signal.addEventListener('abort', resolve));
      current.leave();
      current = { leave: () => leaving.abort() };
      navigator.locks
        .request('muster.duty', steal ? { steal } : { signal: leaving.signal }, () => {
          setOnDuty(true);
          return left;
        })
        .catch(() => {
          if (leaving.signal.aborted) return;
          setOnDuty(false);
          request(false);
        });
    }
    request(!document.hidden);
    const stop = onVisibilityChange(() => document.hidden || request(true));
    return () => {
      stop();
      current.leave();
    };
  }, []);
  return onDuty;
}
