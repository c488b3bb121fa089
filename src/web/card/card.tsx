import './card.css';
import {
  BadgeCheck,
  Check,
  Cpu,
  Eye,
  Folder,
  Info,
  MessageCircle,
  Rocket,
  ScrollText,
  Split,
  SquareTerminal,
} from 'lucide-react';
import { useState } from 'react';
import type { Card, ProjectView, Task } from '../../protocol/resources.ts';
import type { Activity } from '../../protocol/session.ts';
import { SCRIPTED } from '../channel/agents.ts';
import { actorOfCard } from '../inspector/address.ts';
import { ChartLink } from '../inspector/link.tsx';
import { counted } from '../ui/figures.ts';
import { SCROLLS } from '../ui/keys.ts';
import { Markdown } from '../ui/markdown.tsx';
import { Prose } from '../ui/prose.tsx';
import { Actions } from './actions.tsx';
import { Changes } from './changes.tsx';
import { Meters } from './meters.tsx';
import { Origin, Parts } from './relatives.tsx';
import { StateBadge, STATES } from './state-badge.tsx';
import { actionsOn, awaitsDeploy, changeCard, isRunning, kindOfCard, leadCard, titleOf } from './states.ts';

/** A result takes the place of most of them, but a watch's tells only of its last round. */
const SHOWN_MILESTONES = { withResult: 3, without: 6 };

const KINDS = {
  lead: { name: 'Task', Icon: null, about: '' },
  share: { name: 'Share', Icon: Split, about: 'The lead gave this part of' },
  watch: { name: 'Watch', Icon: Eye, about: 'Another agent checks, mends and reviews' },
  confirmation: { name: 'Confirmation', Icon: BadgeCheck, about: 'Nobody approves their own fixes to' },
  deploy: { name: 'Deploy', Icon: Rocket, about: 'A deploy for' },
};

interface Props {
  task: Task;
  card: Card;
  activity?: readonly Activity[];
  projects: ProjectView[];
  isAdmin: boolean;
  onReply: () => void;
  onExpand?: () => void;
}

export function CardView({ task, card, activity, projects, isAdmin, onReply, onExpand }: Props) {
  const { tone } = STATES[card.state];
  const running = isRunning(card);
  const leads = leadCard(task) === card;
  const kind = KINDS[kindOfCard(card)];
  const actions = actionsOn(task, card, isAdmin);
  return (
    <section
      className="card"
      data-state={card.state}
      data-tone={tone}
      aria-label={`${kind.name}: ${titleOf(card)}`}
    >
      <header className="card-header">
        <StateBadge task={task} card={card} />
        <span className="card-title clip" title={card.title}>
          {titleOf(card)}
        </span>
        {kind.Icon && (
          <span className="chip" title={`${kind.about} “${titleOf(task)}”`}>
            <kind.Icon /> {kind.name}
          </span>
        )}
        {card.role === 'lead' && <Origin task={task} />}
        <span className="chip" title="Project">
          {task.project ? <Folder /> : <MessageCircle />} {task.project ?? 'Talk only'}
        </span>
        {card.profile && <Profile name={card.profile} />}
      </header>
      <div className="card-body">
        {card.reason && (
          <p className="card-reason plain">
            <Prose text={card.reason} />
          </p>
        )}
        {card.milestones.length > 0 && <Milestones card={card} />}
        {running && !awaitsDeploy(card) && activity && <LiveOutput lines={activity} />}
        {card.result && <Markdown text={card.result} />}
        {card.notes.map((note, index) => (
          <p key={index} className="card-note">
            <Info />
            <span className="plain">
              <Prose text={note} />
            </span>
          </p>
        ))}
        {card.role !== 'watch' && (
          <Changes
            card={leads ? changeCard(task, card) : card}
            pull={leads ? task.pullRequest : null}
            diffOf={actions.includes('diff') ? task.id : null}
            onExpand={onExpand}
          />
        )}
        {leads && <Parts task={task} />}
      </div>
      <footer className="card-footer">
        <Meters card={card} />
        <ChartLink actor={actorOfCard(card)} />
        <Actions task={task} card={card} actions={actions} projects={projects} onReply={onReply} />
      </footer>
    </section>
  );
}

function Profile({ name }: { name: string }) {
  return name === SCRIPTED ? (
    <span className="chip" data-tone="warn" title="This agent follows a script. No model is involved.">
      <ScrollText /> Scripted, no model
    </span>
  ) : (
    <span className="chip" title="Profile">
      <Cpu /> {name}
    </span>
  );
}

function Milestones({ card: { milestones, result, role } }: { card: Card }) {
  const [all, setAll] = useState(false);
  const hidden = all
    ? 0
    : Math.max(
        0,
        milestones.length - SHOWN_MILESTONES[result && role !== 'watch' ? 'withResult' : 'without'],
      );
  return (
    <div>
      {hidden > 0 && (
        <button type="button" className="card-more" onClick={() => setAll(true)}>
          Show {counted(hidden, 'earlier milestone')}
        </button>
      )}
      <ol className="milestones" aria-label="Milestones">
        {milestones.slice(hidden).map((milestone, index) => (
          <li key={hidden + index}>
            <Check /> <span>{milestone}</span>
          </li>
        ))}
      </ol>
    </div>
  );
}

function LiveOutput({ lines }: { lines: readonly Activity[] }) {
  return (
    <section className="live" aria-label="Live activity" aria-live="off" {...SCROLLS}>
      <div>
        {lines.map(({ kind, text }, index) => (
          <p key={index} data-kind={kind}>
            {kind === 'tool' && <SquareTerminal />}
            <span className={kind === 'tool' ? 'clip' : 'plain'}>{text.trim()}</span>
          </p>
        ))}
      </div>
    </section>
  );
}
