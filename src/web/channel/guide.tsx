import './guide.css';
import { ArrowDown, Check, Play, X } from 'lucide-react';
import type { Agent, Channel } from '../../protocol/resources.ts';
import { isBlank, useDraft, useDraftControl } from '../composer/draft.ts';
import { useSession } from '../session/session.tsx';
import { useCall } from '../session/use-call.ts';
import { Command } from '../ui/command.tsx';
import { Problem } from '../ui/problem.tsx';
import { Prose } from '../ui/prose.tsx';
import { createStored, useStored } from '../ui/stored.ts';
import { addProject, isOnlyScripted, type NextStep, nextStep } from './next-step.ts';

const STEPS: [NextStep['type'], string][] = [
  ['computer', 'Add a computer'],
  ['engine', 'Give it a coding engine'],
  ['project', 'Add a project'],
  ['message', 'Ask for something'],
];

/** A channel may be meant for people alone. */
const hiddenIn = createStored<string[]>('muster.guide-hidden', []);

interface Props {
  channel: Channel;
  /** Whether the composer holds a message. */
  drafting: boolean;
  onSuggest: (text: string) => void;
}

/** The way to a first task. Once the channel has one, only what is still missing, in short. */
export function Guide({ channel, hasTask }: { channel: Channel; hasTask: boolean }) {
  const hidden = useStored(hiddenIn);
  const drafting = !isBlank(useDraft(channel.name));
  const props = { channel, drafting, onSuggest: useDraftControl(channel.name).append };
  const step = nextStep(channel);
  if (hidden.includes(channel.name)) return null;
  if (hasTask && step.type === 'message') return isOnlyScripted(channel) && <AfterTheScript {...props} />;
  const current = STEPS.findIndex(([type]) => type === step.type);
  return (
    <section className="guide" aria-label="Getting started">
      <button
        type="button"
        className="icon-button"
        aria-label="Hide this guide"
        title="Hide this guide"
        onClick={() => hiddenIn.set([...hidden, channel.name])}
      >
        <X />
      </button>
      <ol>
        {STEPS.map(
          ([type, title], index) =>
            (!hasTask || index === current) && (
              <li key={type} data-done={index < current} aria-current={index === current && 'step'}>
                <span className="guide-number">
                  {index < current ? <Check aria-label="Done" /> : index + 1}
                </span>
                <div>
                  <h3>{title}</h3>
                  {index === current && <Instructions step={step} {...props} />}
                </div>
              </li>
            ),
        )}
      </ol>
    </section>
  );
}

function Instructions({ step, ...props }: Props & { step: NextStep }) {
  const { channel, drafting, onSuggest } = props;
  const isAdmin = channel.role === 'admin';
  switch (step.type) {
    case 'computer':
      return (
        <>
          <p>
            Agents run on your team’s own computers. {isAdmin ? 'Make' : 'An admin can make'} a link for one,
            and give it to <code>muster join</code> on that computer.
          </p>
          <Command
            text={`muster invite NAME --machine${channel.name === 'general' ? '' : ` --channel ${channel.name}`}`}
          />
          {channel.offers.length > 0 && <p>A computer already offers to serve: it is in the sidebar.</p>}
        </>
      );
    case 'engine':
      return <EngineInstructions agents={step.agents} {...props} />;
    case 'project':
      return (
        <>
          <p>
            A project names the folders that an agent may work in. Until there is one, agents can only talk.{' '}
            {isAdmin ? 'Run' : 'An admin can run'} this in a checkout:
          </p>
          <Command text={addProject(channel)} />
        </>
      );
    case 'message':
      return (
        <>
          <p>Mention an agent, name the project in brackets, and say what you want.</p>
          {drafting ? (
            <p>
              When the message below is ready, press <kbd>Enter</kbd>.
            </p>
          ) : (
            <button type="button" className="guide-suggestion" onClick={() => onSuggest(step.suggestion)}>
              {step.suggestion} <ArrowDown />
            </button>
          )}
        </>
      );
  }
}

function EngineInstructions({ agents, channel, onSuggest }: Props & { agents: Agent[] }) {
  const { me } = useSession();
  const scripted = useCall('useScriptedAgent');
  const tryScripted = () =>
    void scripted.mutateAsync({ channel: channel.name }).then(
      ({ suggestion }) => onSuggest(suggestion),
      () => {},
    );
  return (
    <>
      <p>Install Claude Code on the agent’s computer and sign in to it. Muster notices by itself.</p>
      {agents.map(
        ({ agent, displayName, unable }) =>
          unable && (
            <p key={agent} className="guide-cause">
              <b>
                <bdi>{displayName}</bdi>:
              </b>{' '}
              <Prose text={unable} />
            </p>
          ),
      )}
      {me.scriptedAgent && (
        <div className="guide-offer">
          <button
            type="button"
            className="button primary"
            disabled={scripted.isPending}
            onClick={tryScripted}
          >
            <Play /> Try the scripted agent
          </button>
          <p>No engine or key needed. It follows a script to make a real commit in a sample project.</p>
        </div>
      )}
      <Problem text={scripted.error?.message} />
    </>
  );
}

function AfterTheScript({ channel }: Props) {
  return (
    <p className="guide-aside">
      This agent only follows a script. For real work, install Claude Code and sign in, then run{' '}
      <code>{addProject(channel)}</code> in a checkout.
    </p>
  );
}
