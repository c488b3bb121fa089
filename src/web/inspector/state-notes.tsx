import type { Drawing, Transition } from './drawing.ts';

const EFFECTS: Record<string, string> = { refuse: 'is refused', ignore: 'is ignored' };

const effectOf = ({ target, actions }: Transition) =>
  target === null
    ? actions.map((action) => EFFECTS[action] ?? `${action}()`).join(', ')
    : `→ ${target.replaceAll('.', ' › ')}`;

/** A state's description, and what it and the states around it do with each event. */
export function StateNotes({ drawing, path }: { drawing: Drawing; path: string }) {
  const around = [
    ...drawing.states.filter((state) => `${path}.`.startsWith(`${state.path}.`)).toReversed(),
    null,
  ];
  return (
    <div className="state-notes">
      {around.map((state) => {
        const listed = [...drawing.drawn, ...drawing.listed].filter(
          ({ source }) => source === (state?.path ?? ''),
        );
        if (listed.length === 0 && !state?.description) return null;
        return (
          <section key={state?.path ?? ''}>
            <h3>{state ? `In ${state.name}` : 'Otherwise, in any state'}</h3>
            {state?.description && <p>{state.description}</p>}
            <dl>
              {listed.map((transition) => (
                <div key={transition.id}>
                  <dt>
                    {transition.trigger === '*' ? 'all else' : transition.trigger || 'always'}{' '}
                    {transition.guard && <span className="faint">[{transition.guard}]</span>}
                  </dt>
                  <dd>{effectOf(transition)}</dd>
                </div>
              ))}
            </dl>
          </section>
        );
      })}
    </div>
  );
}
