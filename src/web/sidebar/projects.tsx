import { Folder, MessageCircle } from 'lucide-react';
import type { Channel } from '../../protocol/resources.ts';
import { isTalkOnly } from '../channel/projects.ts';
import { Prose } from '../ui/prose.tsx';

export function Projects({ channel, onInsert }: { channel: Channel; onInsert: (text: string) => void }) {
  return (
    <section aria-label="Projects">
      <h2>Projects</h2>
      {channel.projects.length === 0 && <p className="sidebar-empty">None yet</p>}
      {channel.projects.map((project) => (
        <div key={project.tag}>
          <button
            type="button"
            className="entry"
            title={[project.repo, ...project.dirs].filter(Boolean).join('\n')}
            onClick={() => onInsert(`[${project.tag}] `)}
          >
            {isTalkOnly(project) ? <MessageCircle /> : <Folder />}
            <span className="clip">{project.tag}</span>
            {isTalkOnly(project) && <small>talk only</small>}
          </button>
          {project.agents.map(
            ({ agent, name, folderProblem }) =>
              folderProblem && (
                <details key={agent} className="entry-problem">
                  <summary>Not available to @{name}</summary>
                  <Prose text={folderProblem} />
                </details>
              ),
          )}
        </div>
      ))}
    </section>
  );
}
