import { createContext, use, useEffect, useReducer, useState } from 'react';
import type { ActionInput, ActionName } from '../../protocol/node-actions.ts';
import type { ActionAnswer, NodeView, Offerable } from '../../protocol/node-page.ts';
import { call, SignedOut } from './calls.ts';

const PAUSE = 2000;

export interface LiveNode {
  view: NodeView;
  /** Settles once `view` shows the change. */
  act<Name extends ActionName>(name: Name, input: ActionInput<Name>): Promise<void>;
}

export const NodeContext = createContext<LiveNode | null>(null);

export function useNode(): LiveNode {
  const node = use(NodeContext);
  if (!node) throw new Error('useNode was called outside the settings page');
  return node;
}

const newer = (known: NodeView | null, view: NodeView) =>
  known && known.version >= view.version ? known : view;

/** Follows the node for as long as the page is open. */
export function useLiveNode() {
  const [view, learn] = useReducer(newer, null);
  const [trouble, setTrouble] = useState<Error | null>(null);
  const [notes, setNotes] = useState<string[]>([]);

  useEffect(() => {
    const leaving = new AbortController();
    async function follow(): Promise<void> {
      for (let after = 0; !leaving.signal.aborted;) {
        try {
          // A browser opens only six connections to one host, so a hidden tab holds none.
          const next = await call<NodeView>(
            `/view?after=${document.hidden ? 0 : after}`,
            undefined,
            leaving.signal,
          );
          learn(next);
          setTrouble(null);
          after = next.version;
          if (!document.hidden) continue;
        } catch (error) {
          setTrouble(error as Error);
          if (error instanceof SignedOut) return;
          after = 0;
        }
        await new Promise((resolve) => setTimeout(resolve, PAUSE));
      }
    }
    void follow();
    return () => leaving.abort();
  }, []);

  const act: LiveNode['act'] = async (name, input) => {
    const answer = await call<ActionAnswer>(`/actions/${name}`, input);
    learn(answer.view);
    setNotes(answer.notes);
  };
  return { view, act, trouble, notes, dismissNotes: () => setNotes([]) };
}

/** Empty while the hub is out of reach. */
export function useOfferable(): Offerable {
  const [offerable, setOfferable] = useState<Offerable>([]);
  useEffect(() => void call<Offerable>('/offerable').then(setOfferable, () => {}), []);
  return offerable;
}
