import { Folder, MessageCircle } from 'lucide-react';
import { useRef } from 'react';
import type { Role } from '../../protocol/project.ts';
import type { Channel, ProjectView } from '../../protocol/resources.ts';
import { deployTargets, isTalkOnly } from '../channel/projects.ts';
import { Choice, Remove, Switch } from '../forms/controls.tsx';
import { Opens } from '../forms/form.tsx';
import { Chip, codes, Empty, Facts, Note, Panel, Row } from '../forms/panel.tsx';
import { EditProject } from './edit-project.tsx';
import { useHub } from './use-hub.ts';

const ROLES = { preferred: 'Preferred', allowed: 'Allowed', blocked: 'Blocked' };

export function Projects({ channel }: { channel: Channel }) {
  return (
    <Panel
      title="Projects"
      about="A message names one with `[tag]`. Its sessions get that project’s folders and nothing else."
      action={
        channel.role === 'admin' && (
          <Opens label="Add a project">
            {(onClose) => <EditProject channel={channel} onClose={onClose} />}
          </Opens>
        )
      }
    >
      {channel.projects.length === 0 && (
        <Empty
          icon={Folder}
          title="No project yet"
          text="Without one, agents can talk here, and can read or change no files."
        />
      )}
      {channel.projects.map((project) => (
        <Project key={project.tag} channel={channel} project={project} />
      ))}
    </Panel>
  );
}

function Project({ channel, project }: { channel: Channel; project: ProjectView }) {
  const { tag, repo, base, dirs, readDirs, setup, check, needs, bots, prefix, suffix, agents } = project;
  const hub = useHub(channel.name);
  const targets = deployTargets(project);
  const talks = isTalkOnly(project);
  return (
    <Row
      title={tag}
      lead={talks ? <MessageCircle /> : <Folder />}
      badges={talks && <Chip>Talk only</Chip>}
      controls={
        channel.role === 'admin' && (
          <>
            <Opens label="Edit" of={tag}>
              {(onClose) => <EditProject channel={channel} project={project} onClose={onClose} />}
            </Opens>
            <Remove
              of={tag}
              loses="Its settings and roles are deleted. No file is, and tasks that have started go on."
              run={() => hub('removeProject', { channel: channel.name, tag })}
            />
          </>
        )
      }
    >
      <Facts
        rows={[
          ['Repository', codes([repo])],
          ['Base branch', codes([base])],
          ['Folders', codes(dirs)],
          ['Read-only', codes(readDirs)],
          ['Set-up', codes([setup])],
          ['Check', codes([check])],
          ['Needs', needs.join(', ')],
          ['Review bots', bots.join(', ')],
          ['Prefix', prefix],
          ['Suffix', suffix],
          ['Deploys to', targets.join(', ')],
        ]}
      />
      {agents.length > 0 && (
        <div className="panel-box">
          {agents.map((agent) => (
            <AgentRole key={agent.agent} channel={channel} project={project} agent={agent} />
          ))}
        </div>
      )}
      {targets.length === 0 && (
        <Note
          text={`Nobody may deploy it. ${talks ? 'It has no repository.' : 'That takes an agent that may deploy here, and whose owner has given it a target.'}`}
        />
      )}
    </Row>
  );
}

function AgentRole(props: { channel: Channel; project: ProjectView; agent: ProjectView['agents'][number] }) {
  const { channel, project } = props;
  const { agent, name, role, deploy, folderProblem, targets } = props.agent;
  const hub = useHub(channel.name);
  // A call carries both halves, so one that follows closely builds on what the last one gave.
  const underWay = useRef<Promise<Role>>(null);
  function set(change: Partial<Role>): Promise<Role> {
    const send = async (before: Role) => {
      const wanted = { ...before, ...change };
      await hub('setRole', { channel: channel.name, tag: project.tag, agent, ...wanted });
      return wanted;
    };
    const saved = { role, deploy };
    const sending = (underWay.current ?? Promise.resolve(saved)).catch(() => saved).then(send);
    underWay.current = sending;
    return sending.finally(() => {
      if (underWay.current === sending) underWay.current = null;
    });
  }
  const isOnline = channel.roster.some((each) => each.agent === agent && each.health === 'online');
  const talks = isTalkOnly(project);
  return (
    <Row
      title={`@${name}`}
      badges={
        folderProblem ? (
          <Chip tone="warn">Cannot work on it</Chip>
        ) : !isOnline ? (
          <Chip>Not online</Chip>
        ) : (
          !talks && <Chip tone="good">Has the folders</Chip>
        )
      }
      detail={
        targets.length > 0 ? `Has the targets: ${targets.join(', ')}` : deploy && 'Has no target for it yet'
      }
      controls={
        channel.role === 'admin' ? (
          <>
            <Choice
              label={`Role of ${name} in ${project.tag}`}
              value={role}
              options={Object.entries(ROLES).map(([value, label]) => ({ value, label }))}
              onChange={(chosen) => set({ role: chosen as Role['role'] })}
            />
            <span className="manage-deploy">
              May deploy
              <Switch
                label={`${name} may deploy ${project.tag}`}
                value={deploy}
                onChange={(on) => set({ deploy: on })}
              />
            </span>
          </>
        ) : (
          `${ROLES[role]}${deploy ? ', may deploy' : ''}`
        )
      }
    >
      {folderProblem && <Note tone="warn" text={folderProblem} />}
    </Row>
  );
}
