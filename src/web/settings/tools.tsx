import { Box, Clapperboard, Container, Globe, Smartphone } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent } from 'react';
import { type KnownTool, TOOL_NAMES } from '../../protocol/tools.ts';
import { Switch } from '../forms/controls.tsx';
import { Chip, Note, Panel, Row } from '../forms/panel.tsx';
import { readProject, showProject, useProjects } from './projects.tsx';
import { useNode } from './use-node.ts';

const LOOKS: Record<KnownTool, { title: string; lead: ReactNode }> = {
  'ios-simulator': { title: 'iOS simulator', lead: <Smartphone /> },
  browser: { title: 'Headless browser', lead: <Globe /> },
  blender: { title: 'Blender', lead: <Box /> },
  docker: { title: 'Docker', lead: <Container /> },
  ffmpeg: { title: 'FFmpeg', lead: <Clapperboard /> },
};

export function Tools() {
  const { view, act } = useNode();
  // It fails only when the node is gone, which the page says already.
  const look = useEffectEvent(() => void act('lookForTools', {}).catch(() => {}));
  useEffect(() => look(), []);
  return (
    <Panel
      title="Tools"
      about="Each is found by running it in the sandbox. A project that needs one goes only to agents that offer it."
    >
      {TOOL_NAMES.map((name) => {
        const { on = false, found, detail } = view.tools.find((tool) => tool.name === name) ?? {};
        const state = found === undefined ? 'Looking…' : found ? 'Found' : 'Not found';
        return (
          <Row
            key={name}
            {...LOOKS[name]}
            badges={<Chip tone={found ? 'good' : on ? 'warn' : undefined}>{state}</Chip>}
            detail={detail}
            controls={
              name !== 'docker' && (
                <Switch
                  label={`Offer ${LOOKS[name].title}`}
                  value={on}
                  disabled={!found && !on}
                  onChange={(now) => act('switchTool', { name, on: now })}
                />
              )
            }
          >
            {name === 'docker' && (found || on) && <DockerProjects />}
          </Row>
        );
      })}
    </Panel>
  );
}

function DockerProjects() {
  const { view, act } = useNode();
  const { warning } = view.docker;
  const given = view.docker.projects.map(showProject);
  const projects = [...new Set([...useProjects(), ...given])];
  return (
    <div className="panel-box">
      <Note tone="warn" text={warning} />
      {projects.length === 0 && (
        <Row title="It is switched on per project, and no served channel has one yet." />
      )}
      {projects.map((project) => (
        <Row
          key={project}
          title={project}
          controls={
            <Switch
              label={`Docker for ${project}`}
              value={given.includes(project)}
              question={
                given.includes(project)
                  ? undefined
                  : { title: `Switch Docker on for ${project}?`, text: warning, yes: 'Switch it on' }
              }
              onChange={(on) => act('switchTool', { name: 'docker', on, project: readProject(project) })}
            />
          }
        />
      ))}
    </div>
  );
}
