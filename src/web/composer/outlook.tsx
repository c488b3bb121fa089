import { Ban, Bot, Folder, FolderLock, MessageCircle, Navigation, Zap } from 'lucide-react';
import { Prose } from '../ui/prose.tsx';
import type { Forecast } from './forecast.ts';

const ICONS = { chat: MessageCircle, steer: Navigation, task: Zap, refused: Ban };
const MOST_TAKERS = 4;

export const FORECAST_ID = 'forecast';

/** Says what sending will do or, while there is nothing to say, how to ask for work. */
export function Outlook({ outcome, blank }: { outcome: Forecast; blank: boolean }) {
  const { type, summary, caveat, work } = outcome;
  if (blank && type === 'chat' && !caveat) {
    return (
      <p id={FORECAST_ID} className="forecast">
        <span>
          <kbd>@</kbd> agent
        </span>
        <span>
          <kbd>[</kbd> project
        </span>
        <span className="wide-only">
          <kbd>Shift</kbd> <kbd>Enter</kbd> new line
        </span>
      </p>
    );
  }
  const Icon = ICONS[type];
  return (
    <div id={FORECAST_ID} className="forecast" data-type={type}>
      <b>
        <Icon /> {summary}
      </b>
      {caveat && (
        <span data-tone="warn">
          <Prose text={caveat} />
        </span>
      )}
      {work && <Work {...work} />}
    </div>
  );
}

function Work({ takers, project }: NonNullable<Forecast['work']>) {
  const { repo, dirs = [], readDirs = [] } = project ?? {};
  const writable = repo ? `${dirs.length > 0 ? `${dirs.join(', ')} in ` : ''}${repo}` : dirs.join(', ');
  return (
    <p className="forecast-work">
      {takers.slice(0, MOST_TAKERS).map(({ name, obstacle }) => (
        <span key={name} className="clip" title={obstacle ?? undefined}>
          <span data-tone={obstacle ? 'warn' : 'good'}>
            <Bot />
          </span>{' '}
          {name} <Prose text={obstacle ?? 'can take it'} />
        </span>
      ))}
      {takers.length > MOST_TAKERS && <span>and {takers.length - MOST_TAKERS} more</span>}
      {writable && (
        <span className="clip" title={writable}>
          <Folder /> {writable}
        </span>
      )}
      {readDirs.length > 0 && (
        <span className="clip" title={readDirs.join(', ')}>
          <FolderLock /> reads {readDirs.join(', ')}
        </span>
      )}
    </p>
  );
}
