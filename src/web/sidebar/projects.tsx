import { Folder, MessageCircle } from 'lucide-react';
import type { Channel, ProjectView } from '../../protocol/resources.ts';
import { deployTargets, isTalkOnly } from '../channel/projects.ts';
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
          {!isTalkOnly(project) && <Deploys channel={channel.name} project={project} />}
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

function Deploys({ channel, project }: { channel: string; project: ProjectView }) {
  const targets = deployTargets(project);
  if (targets.length > 0) return <p className="entry-note">Deploys to {targets.join(', ')}</p>;
  const where = `${channel} ${project.tag}`;
  return (
    <details className="entry-note">
      <summary>Nobody may deploy it</summary>
      <Prose
        text={`A computer's owner runs \`muster node target add ${where} NAME -- COMMAND\`, and an admin \`muster project role ${where} AGENT allowed --deploy\`.`}
      />
    </details>
  );
}
