import { Folder, MessageCircle, Rocket, TriangleAlert } from 'lucide-react';
import { Link } from 'wouter';
import type { Channel } from '../../protocol/resources.ts';
import { deployTargets, isTalkOnly } from '../channel/projects.ts';
import { managePath } from '../shell/paths.ts';

export function Projects({ channel, onInsert }: { channel: Channel; onInsert: (text: string) => void }) {
  const details = managePath(channel.name, 'projects');
  return (
    <section aria-label="Projects">
      <h2>Projects</h2>
      {channel.projects.length === 0 && <p className="sidebar-empty">None yet</p>}
      {channel.projects.map((project) => {
        const targets = deployTargets(project);
        const lacking = project.agents.filter(({ folderProblem }) => folderProblem);
        return (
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
            {targets.length > 0 && (
              <Link href={details} className="entry-note clip">
                <Rocket /> Deploys to {targets.join(', ')}
              </Link>
            )}
            {lacking.length > 0 && (
              <Link href={details} className="entry-note clip" data-tone="warn">
                <TriangleAlert /> Not on {lacking.map(({ name }) => `@${name}`).join(', ')}
              </Link>
            )}
          </div>
        );
      })}
    </section>
  );
}
