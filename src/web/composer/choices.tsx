// The composer's field keeps the focus and handles the keys, which no native list allows.
/* oxlint-disable jsx-a11y/prefer-tag-over-role, jsx-a11y/click-events-have-key-events */
import { Bot, Cpu, Folder, User } from 'lucide-react';
import type { Choice } from './completion.ts';

const ICONS = { agent: Bot, person: User, project: Folder, profile: Cpu };

export const CHOICES_ID = 'choices';

interface Props {
  choices: Choice[];
  active: number;
  onChoose: (choice: Choice) => void;
}

export function Choices({ choices, active, onChoose }: Props) {
  return (
    <div id={CHOICES_ID} className="choices" role="listbox" aria-label="Suggestions">
      {choices.map((choice, index) => {
        const Icon = ICONS[choice.kind];
        return (
          <div
            key={choice.name}
            id={`${CHOICES_ID}-${index}`}
            role="option"
            aria-selected={index === active}
            tabIndex={-1}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => onChoose(choice)}
          >
            <Icon />
            <b>{choice.name}</b>
            <bdi className="clip faint">{choice.detail}</bdi>
            {choice.condition && <small data-tone={choice.condition.tone}>{choice.condition.label}</small>}
          </div>
        );
      })}
    </div>
  );
}
